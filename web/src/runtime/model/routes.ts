type PlainRoute = "session/uploadFileBinary" | "session.blob" | "session.export" | "workspace.file" | "workspace.patch" | "workspace.archive";

/** The address of a route that carries bytes and not JSON, relative to the page. */
export function routeUrl(route: PlainRoute, sessionId: string, more: Record<string, string> = {}): string {
  return `api/${route}?${new URLSearchParams({ sessionId, ...more }).toString()}`;
}

export function csvUrl(report: "usage" | "audit", filter: Record<string, string | number | undefined>): string {
  const given = Object.entries(filter).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  return `api/${report}.csv?${new URLSearchParams(given).toString()}`;
}
