const $ = (selector) => document.querySelector(selector);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function api(path, body) {
  const response = await fetch(`/api/${path}`, body && { method: 'POST', body: JSON.stringify(body) });
  const answer = await response.json();
  $('#problem').textContent = answer?.error ?? '';
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function show(customer) {
  $('#sign-in').hidden = customer !== null;
  $('main').hidden = customer === null;
  if (!customer) return;
  $('#greeting').textContent = `Hello, ${customer.name}.`;
  $('#basket').replaceChildren(...customer.basket.map(({ name }) => element('li', {}, name)));
  $('#total').value = `Total: €${customer.basket.reduce((sum, { price }) => sum + price, 0)}`;
}

function offer({ name, note, price }) {
  const onclick = async () => show(await api('basket', { name }));
  const add = element('button', { ariaLabel: `Add ${name}`, onclick }, 'Add');
  return element('li', {}, element('b', {}, name), element('span', {}, note), `€${price}`, add);
}

$('#sign-in').onsubmit = async (event) => {
  event.preventDefault();
  show(await api('sign-in', { name: $('input').value }));
};
$('#sign-out').onclick = async () => show(await api('sign-out', {}));
$('#gift-wrap').onclick = () => api('gift-wrap', {});

const { teas, customer } = await api('shop');
$('#teas').append(...teas.map(offer));
show(customer);
