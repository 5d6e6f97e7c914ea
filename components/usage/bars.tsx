import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from "recharts";
import type { Metric } from "@/lib/protocol/usage";
import { formatTokens } from "@/lib/tokens";
import type { Week } from "@/lib/usage/chart";
import { formatDate, monthName } from "@/lib/usage/format";
import { Tip } from "./tip";

const AXIS = { axisLine: false, tickLine: false, tick: { fill: "var(--color-faint)", fontSize: 11 } };

interface BarsProps {
  weeks: Week[];
  metric: Metric;
  cumulative: boolean;
  width: number;
  height: number;
}

export function Bars({ weeks, metric, cumulative, width, height }: BarsProps) {
  const figuresOf = (week: Week) => (cumulative ? week.running : week.sum);
  const headingOf = ({ date, days }: Week): string =>
    cumulative ? `Up to ${formatDate(days.at(-1)?.date ?? date)}` : `Week of ${formatDate(date)}`;
  return (
    <>
      <div aria-hidden className="[&_*]:outline-none">
        <BarChart
          width={width}
          height={height}
          data={weeks.map((week) => ({ date: week.date, tokens: figuresOf(week)[metric] }))}
          margin={{ top: 8, right: 0, bottom: 0, left: 0 }}
          barCategoryGap="12%"
          accessibilityLayer={false}
        >
          <CartesianGrid vertical={false} stroke="var(--color-line)" />
          <XAxis
            {...AXIS}
            dataKey="date"
            height={20}
            interval="preserveStartEnd"
            minTickGap={0}
            ticks={weeks.filter((week) => week.month).map((week) => week.date)}
            tickFormatter={monthName}
          />
          <YAxis
            {...AXIS}
            width={44}
            tickMargin={0}
            tickCount={4}
            niceTicks="snap125"
            allowDecimals={false}
            tickFormatter={formatTokens}
          />
          <Tooltip
            isAnimationActive={false}
            cursor={{ fill: "var(--color-hover)", stroke: "none" }}
            wrapperStyle={{ zIndex: 20 }}
            content={({ label }) => {
              const week = weeks.find(({ date }) => date === label);
              return week && <Tip title={headingOf(week)} figures={figuresOf(week)} />;
            }}
          />
          <Bar
            dataKey="tokens"
            fill="light-dark(#7477e6, #686ce6)"
            activeBar={{ fill: "var(--color-accent)" }}
            radius={[3, 3, 0, 0]}
            minPointSize={(tokens) => (tokens ? 2 : 0)}
            isAnimationActive={false}
          />
        </BarChart>
      </div>
      <ol className="sr-only" aria-label={cumulative ? "Running totals" : "Weeks"}>
        {weeks.map((week) => (
          <li key={week.date}>
            {headingOf(week)}: {formatTokens(figuresOf(week)[metric])} tokens
          </li>
        ))}
      </ol>
    </>
  );
}
