// A tea shop with no dependencies. Run `node server.mjs`, and open http://localhost:3000.

import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const PORT = Number(process.env.PORT ?? 3000);
const TEAS = [
  { name: 'Assam', note: 'Malty and strong', price: 4 },
  { name: 'Sencha', note: 'Grassy and bright', price: 6 },
  { name: 'Rooibos', note: 'Sweet, with no caffeine', price: 5 },
];
const FILES = new Map([
  ['/', ['index.html', 'text/html']],
  ['/shop.js', ['shop.js', 'text/javascript']],
  ['/shop.css', ['shop.css', 'text/css']],
]);

/** By the cookie that they got when they signed in. */
const customers = new Map();

/** Resolves to a status and a body. */
async function callApi(request, response) {
  const route = `${request.method} ${request.url}`;
  const cookie = /\bcustomer=([\w-]+)/.exec(request.headers.cookie ?? '')?.[1];
  const customer = customers.get(cookie) ?? null;

  if (route === 'GET /api/shop') return [200, { teas: TEAS, customer }];
  if (route === 'POST /api/sign-in') {
    const id = randomUUID();
    customers.set(id, { name: String((await json(request)).name), basket: [] });
    response.setHeader('set-cookie', `customer=${id}; Path=/; HttpOnly; SameSite=Lax`);
    return [200, customers.get(id)];
  }
  if (!customer) return [401, { error: 'Sign in first.' }];
  if (route === 'POST /api/sign-out') {
    customers.delete(cookie);
    return [200, null];
  }
  if (route === 'POST /api/basket') {
    const { name } = await json(request);
    const tea = TEAS.find((one) => one.name === name);
    if (!tea) return [404, { error: 'We have no such tea.' }];
    customer.basket.push(tea);
    return [200, customer];
  }
  // Broken on purpose, so that there is a fault to look into.
  if (route === 'POST /api/gift-wrap') return [500, { error: 'We have run out of ribbon.' }];
  return [404, { error: 'There is no such route.' }];
}

createServer(async (request, response) => {
  const [file, type] = FILES.get(request.url.split('?')[0]) ?? [];
  if (file) {
    const content = await readFile(new URL(`public/${file}`, import.meta.url));
    return response.writeHead(200, { 'content-type': `${type}; charset=utf-8` }).end(content);
  }
  const [status, body] = await callApi(request, response).catch(() => [400, { error: 'The body is not JSON.' }]);
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}).listen(PORT, '127.0.0.1', () => console.log(`The tea shop is open at http://localhost:${PORT}`));
