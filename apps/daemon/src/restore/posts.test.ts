import { expect, test } from 'vitest';
import { Posts } from './posts.ts';

const frameId = 'FRAME';

function afterPostTo(url: string): Posts {
  const posts = new Posts();
  posts.requested({ frameId, reason: 'formSubmissionPost', url });
  posts.started({ frameId, navigationType: 'differentDocument', url });
  return posts;
}

test('a page is from a POST again after a reload or a step back, but not after a plain visit', () => {
  const posts = afterPostTo('https://shop/pay#top');
  const arrive = (navigationType: 'reload' | 'historyDifferentDocument' | 'differentDocument', url: string) => {
    posts.started({ frameId, navigationType, url });
    return posts.committed(frameId, url);
  };
  expect(posts.committed(frameId, 'https://shop/pay')).toBe('post');
  expect(arrive('reload', 'https://shop/pay')).toBe('post');
  expect(arrive('historyDifferentDocument', 'https://shop/cart')).toBe('get');
  expect(arrive('historyDifferentDocument', 'https://shop/pay')).toBe('post');
  expect(arrive('differentDocument', 'https://shop/pay')).toBe('unknown');
});

test('the page that a POST redirects to is not from a POST, by its events or by its history entry', () => {
  const posts = afterPostTo('https://shop/login');
  expect(posts.committed(frameId, 'https://shop/home')).toBe('get');
  const entry = { userTypedURL: 'https://shop/login', transitionType: 'form_submit' } as const;
  expect(posts.found(frameId, { ...entry, url: 'https://shop/home' })).toBe(false);
  expect(posts.found(frameId, { ...entry, url: 'https://shop/login' })).toBe(true);
  expect(posts.found(frameId, { ...entry, url: 'https://shop/paid', userTypedURL: '' })).toBe(true);
});
