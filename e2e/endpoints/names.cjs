// Preloaded into the daemon, so that no test asks a real resolver: *.test is loopback, and no other name exists.

const dns = require('node:dns');
const { isIP } = require('node:net');

const { lookup } = dns;
dns.lookup = (hostname, ...rest) => {
  if (isIP(hostname) || hostname === 'localhost') return lookup(hostname, ...rest);
  if (hostname.endsWith('.test')) return lookup('127.0.0.1', ...rest);
  const error = Object.assign(new Error(`getaddrinfo ENOTFOUND ${hostname}`), {
    code: 'ENOTFOUND',
    syscall: 'getaddrinfo',
  });
  setImmediate(rest.at(-1), error);
};
