import { useEffect, useState } from "react";
import { useStore } from "./hooks";
import { LOCALES, preferences } from "./preferences";

const formats = (locale: string) => ({
  clock: new Intl.DateTimeFormat(locale, { timeStyle: "short" }),
  day: new Intl.DateTimeFormat(locale, { month: "short", day: "numeric" }),
  date: new Intl.DateTimeFormat(locale, { dateStyle: "medium" }),
  full: new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" }),
});
const FORMATS = { en: formats(LOCALES.en), zh: formats(LOCALES.zh) };

function format(time: number, style: (typeof FORMATS)["en"]) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return { dateTime: date.toISOString(), title: style.full.format(date), children: (today ? style.clock : style.day).format(date) };
}

/** The time, which moves on while `ticking` holds. */
export function useNow(ticking: boolean | ((now: number) => boolean)): number {
  const [now, setNow] = useState(Date.now);
  const on = typeof ticking === "boolean" ? ticking : ticking(now);
  useEffect(() => {
    if (!on) return undefined;
    const timer = setInterval(() => setNow(Date.now()), 250);
    return () => clearInterval(timer);
  }, [on]);
  return now;
}

export function useFormats() {
  return FORMATS[useStore(preferences).language];
}

/** The attributes of a `time` element: the hour for today, and otherwise the day. */
export function useTime(time: number) {
  return format(time, useFormats());
}
