import clsx from "clsx";
import { type KeyboardEvent, type SyntheticEvent, useMemo, useState } from "react";
import { plural } from "@/lib/plural";
import type { Metric } from "@/lib/protocol/usage";
import { heatScale, type Week } from "@/lib/usage/chart";
import { formatDay, WEEKDAYS } from "@/lib/usage/format";
import { Tip } from "./tip";

/** Room for the weekdays' names, and the least that a week may take, in pixels. */
export const GUTTER = 32;
export const MIN_WEEK_WIDTH = 12;
export const MONTHS_HEIGHT = 22;
const TIP_WIDTH = 192;

const SHADES = [
  "bg-hover",
  "bg-[light-dark(#d3d5fa,#2b2d63)]",
  "bg-[light-dark(#a5a8f3,#4246a3)]",
  "bg-[light-dark(#7477e6,#686ce6)]",
  "bg-[light-dark(#4245bf,#a9acff)]",
];

const STEPS: Record<string, number> = {
  ArrowUp: -1,
  ArrowDown: 1,
  ArrowLeft: -7,
  ArrowRight: 7,
  PageUp: -28,
  PageDown: 28,
  Home: Number.NEGATIVE_INFINITY,
  End: Number.POSITIVE_INFINITY,
};

export function Legend() {
  return (
    <div className="flex items-center gap-[3px]">
      <span className="mr-1">Less</span>
      {SHADES.map((shade) => (
        <span key={shade} className={clsx("size-2.5 rounded-[2px]", shade)} />
      ))}
      <span className="ml-1">More</span>
    </div>
  );
}

interface HeatmapProps {
  weeks: Week[];
  metric: Metric;
  width: number;
  selected?: string;
  onSelect(date: string | undefined): void;
}

const dateAt = ({ target }: SyntheticEvent) => (target instanceof HTMLButtonElement ? target.value : undefined);

export function Heatmap({ weeks, metric, width, selected, onSelect }: HeatmapProps) {
  const [pointed, setPointed] = useState<string>();
  const [visited, setVisited] = useState<string>();
  const days = useMemo(() => weeks.flatMap((week) => week.days), [weeks]);
  const pitch = Math.floor((width - GUTTER) / weeks.length);
  const gap = pitch > 14 ? 3 : 2;
  const exactPitch = (width - GUTTER + gap) / weeks.length;
  const placeOf = (index: number) => ({
    left: Math.round(GUTTER + Math.floor(index / 7) * exactPitch),
    top: MONTHS_HEIGHT + (index % 7) * pitch,
  });
  // The whole map is one tab stop, and arrow keys move within it.
  const stop = days.find(({ date }) => date === (visited ?? selected)) ?? days.at(-1);
  const tipIndex = days.findIndex(({ date }) => date === pointed);
  const tipDay = days[tipIndex];
  const tipPlace = placeOf(tipIndex);

  const cells = useMemo(() => {
    const levelOf = heatScale(weeks, metric);
    return days.map((day) => (
      <button
        key={day.date}
        type="button"
        value={day.date}
        tabIndex={day === stop ? 0 : -1}
        aria-label={`${formatDay(day.date)}: ${plural(day[metric], `${metric} token`)}, ${plural(day.requests, "request")}`}
        aria-pressed={day.date === selected}
        className={SHADES[levelOf(day)]}
      />
    ));
  }, [weeks, days, metric, stop, selected]);

  function move(event: KeyboardEvent<HTMLElement>): void {
    const step = STEPS[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const index = days.findIndex(({ date }) => date === dateAt(event)) + step;
    event.currentTarget.querySelectorAll("button")[Math.max(0, Math.min(days.length - 1, index))]?.focus();
  }

  function onFocus(event: SyntheticEvent): void {
    setVisited(dateAt(event));
    setPointed(dateAt(event));
  }

  function onClick(event: SyntheticEvent): void {
    const date = dateAt(event);
    if (date) onSelect(date === selected ? undefined : date);
  }

  return (
    <fieldset
      data-days
      aria-label="Days"
      className="relative h-full text-[11px] text-faint"
      onClick={onClick}
      // A click leaves the focus where it is, so that Left and Right go on switching views.
      onMouseDown={(event) => event.preventDefault()}
      onKeyDown={move}
      onFocus={onFocus}
      onBlur={(event) => dateAt(event) === pointed && setPointed(undefined)}
      onPointerOver={(event) => setPointed(dateAt(event) ?? pointed)}
      onPointerLeave={() => setPointed(undefined)}
    >
      <div aria-hidden>
        {weeks.map(
          ({ date, month }, week) =>
            month && (
              <span
                key={date}
                className="absolute top-0"
                style={{ left: Math.min(placeOf(week * 7).left, width - 20) }}
              >
                {month}
              </span>
            ),
        )}
        {WEEKDAYS.map(
          (name, weekday) =>
            weekday % 2 === 0 && (
              <span
                key={name}
                className="absolute"
                style={{ top: placeOf(weekday).top, lineHeight: `${pitch - gap}px` }}
              >
                {name}
              </span>
            ),
        )}
      </div>
      <div
        className="heatmap grid grid-flow-col justify-between"
        style={{
          padding: `${MONTHS_HEIGHT}px 0 0 ${GUTTER}px`,
          gridTemplate: `repeat(7, ${pitch - gap}px) / repeat(${weeks.length}, ${pitch - gap}px)`,
          rowGap: gap,
        }}
      >
        {cells}
      </div>
      {tipDay && (
        <div
          className="pointer-events-none absolute z-20 -translate-y-full text-fg"
          style={{
            left: Math.max(0, Math.min(width - TIP_WIDTH, tipPlace.left + (pitch - TIP_WIDTH) / 2)),
            top: tipPlace.top - 6,
          }}
        >
          <Tip title={formatDay(tipDay.date)} figures={tipDay} />
        </div>
      )}
    </fieldset>
  );
}
