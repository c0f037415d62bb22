type PlainRoute = "session/uploadFileBinary" | "session.blob" | "workspace.file" | "workspace.patch" | "workspace.archive";

/** The address of a route that carries bytes and not JSON, relative to the page. */
export function routeUrl(route: PlainRoute, sessionId: string, more: Record<string, string> = {}): string {
  return `api/${route}?${new URLSearchParams({ sessionId, ...more }).toString()}`;
}
