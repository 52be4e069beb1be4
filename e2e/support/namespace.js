// Runs inside a network namespace, for real-network.ts. It passes the packets of a tun device to and from its parent, and
// makes connections and servers here, which keep their namespace when they are handed over.

import { read, writeSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

const tun = Number(process.argv[2]);
const buffer = Buffer.alloc(65_536);

function readPacket() {
  read(tun, buffer, 0, buffer.length, null, (error, length) => {
    if (error) throw error;
    process.send({ packet: buffer.subarray(0, length) });
    readPacket();
  });
}

process.on('message', ({ packet, listenOn, forwardTo }, given) => {
  if (packet) writeSync(tun, packet);
  if (listenOn) {
    const server = createServer().listen(listenOn, () => process.send({}, server, () => server.close()));
  }
  if (forwardTo) {
    given.on('connection', (near) => {
      pipeline(near.setNoDelay(), connect({ ...forwardTo, noDelay: true }), near, () => {});
    });
    process.send({});
  }
});
// An exit would wait for the read.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
process.send({}, readPacket);
