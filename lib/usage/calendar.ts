export const DAY_MS = 86_400_000;
/** Every time zone's midnight, and every change of its clocks, falls on a quarter hour of UTC. */
export const QUARTER_HOUR_MS = 900_000;
export const YEAR_WEEKS = 52;

/** A calendar date, as days since 1970-01-01. It belongs to no time zone, so a day later is always `+ 1`. */
export type Day = number;

export const dateOf = (day: Day): string => new Date(day * DAY_MS).toISOString().slice(0, 10);
export const dayOf = (date: string): Day => Date.parse(date) / DAY_MS;
export const mondayOf = (day: Day): Day => day - ((((day + 3) % 7) + 7) % 7);

export function isDate(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && Number.isInteger(dayOf(text)) && dateOf(dayOf(text)) === text;
}

export type Calendar = (time: number) => Day;

/** The one place where an instant becomes a date. Throws a `RangeError` for an unknown zone. */
export function calendarIn(timeZone: string): Calendar {
  const format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  const offsetAt = (time: number): number => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+\-−])(\d+):(\d+)/.exec(format.format(time)) ?? [];
    return (sign === "+" ? 1 : -1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  };
  // Intl takes microseconds a call, so it is asked once for each UTC midnight, and more only where the clocks change.
  const known = new Map<number, number>();
  const offsetFrom = (start: number): number => {
    const offset = known.get(start) ?? offsetAt(start);
    known.set(start, offset);
    return offset;
  };
  const latest = { utcDay: Number.NaN, offset: 0, steady: false };
  return (time) => {
    const utcDay = Math.floor(time / DAY_MS);
    if (utcDay !== latest.utcDay) {
      latest.utcDay = utcDay;
      latest.offset = offsetFrom(utcDay * DAY_MS);
      latest.steady = latest.offset === offsetFrom((utcDay + 1) * DAY_MS);
    }
    const offset = latest.steady ? latest.offset : offsetFrom(Math.floor(time / QUARTER_HOUR_MS) * QUARTER_HOUR_MS);
    return Math.floor((time + offset) / DAY_MS);
  };
}

export function isTimeZone(name: string): boolean {
  try {
    calendarIn(name);
    return true;
  } catch {
    return false;
  }
}
