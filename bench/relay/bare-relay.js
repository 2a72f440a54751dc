// The least that Node can do: it passes datagrams both ways, unread. Usage: node bare-relay.js PORT PORT
import { createSocket } from 'node:dgram';
import { argv } from 'node:process';

const sides = argv.slice(2).map((port) => {
  const lookup = (host, _options, done) => done(null, host, 4);
  const socket = createSocket({ type: 'udp4', recvBufferSize: 1 << 20, lookup });
  return { socket: socket.bind(Number(port), '127.0.0.1'), peer: undefined };
});

for (const [from, to] of [sides, sides.toReversed()]) {
  from.socket.on('message', (datagram, sender) => {
    from.peer = sender;
    if (to.peer) to.socket.send(datagram, to.peer.port, to.peer.address);
  });
}
