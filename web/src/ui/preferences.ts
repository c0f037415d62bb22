import type { Shelf } from "../runtime/shelf";
import { Store } from "../runtime/store";
import type { Language } from "./strings";

const THEMES = ["system", "light", "dark"] as const;
export const LOCALES: Record<Language, string> = { en: "en", zh: "zh-CN" };

export const preferences = new Store<{ theme: (typeof THEMES)[number]; language: Language }>({ theme: "system", language: "en" });

/** Reads the display preferences, and from then on applies and keeps every change. */
export function loadPreferences(shelf: Shelf): void {
  const browser: Language = navigator.language.startsWith("zh") ? "zh" : "en";
  const apply = () => {
    const { theme, language } = preferences.get();
    document.documentElement.dataset.theme = theme;
    document.documentElement.lang = LOCALES[language];
    shelf.set("theme", theme === "system" ? "" : theme);
    shelf.set("language", language === browser ? "" : language);
  };
  const language = shelf.get("language");
  preferences.subscribe(apply);
  preferences.setNow({
    theme: THEMES.find((theme) => theme === shelf.get("theme")) ?? "system",
    language: language === "en" || language === "zh" ? language : browser,
  });
}
