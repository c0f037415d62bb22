// Every socket hears what any other one says.
Bun.serve({
  hostname: "127.0.0.1",
  port: Number(Bun.argv[2]),
  fetch: (request, server) => (server.upgrade(request) ? undefined : new Response(null, { status: 426 })),
  websocket: {
    open: (socket) => socket.subscribe("session"),
    message: (socket, message) => socket.publish("session", message),
  },
});
