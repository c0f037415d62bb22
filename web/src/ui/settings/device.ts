/** Most name the others too, so the order matters. */
const BROWSERS = { Edge: /Edg\w*\//, Opera: /OPR\//, Firefox: /Firefox\/|FxiOS/, Chrome: /Chrom(e|ium)\/|CriOS/, Safari: /Safari\// };
const SYSTEMS = { Android: /Android/, iOS: /iPhone|iPad/, Windows: /Windows/, macOS: /Macintosh/, ChromeOS: /CrOS/, Linux: /Linux/ };

/** A `User-Agent` in a few words. */
export function deviceName(userAgent: string): string {
  const found = [BROWSERS, SYSTEMS].flatMap((table) => Object.entries(table).find(([, pattern]) => pattern.test(userAgent))?.[0] ?? []);
  return found.join(" · ") || userAgent;
}
