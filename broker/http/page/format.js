// Numbers and times as words.

export const number = (value) => value.toLocaleString("en");
export const short = (value) => value.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export function duration(ms) {
  const seconds = Math.floor(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  const pair = (large, unit, small, lesser) => `${large}${unit}${small ? ` ${small}${lesser}` : ""}`;
  if (seconds < 1) return `${Math.floor(ms)}ms`;
  if (minutes < 1) return `${seconds}s`;
  if (hours < 1) return pair(minutes, "m", seconds % 60, "s");
  return hours < 48
    ? pair(hours, "h", minutes % 60, "m")
    : pair(Math.floor(hours / 24), "d", hours % 24, "h");
}

// In the viewer's own time zone, with the date unless that is today.
export function clock(ms) {
  const moment = new Date(ms);
  const time = moment.toLocaleTimeString("en-GB");
  if (moment.toDateString() === new Date().toDateString()) return time;
  return `${moment.toLocaleDateString("en-GB", { day: "numeric", month: "short" })} ${time}`;
}
