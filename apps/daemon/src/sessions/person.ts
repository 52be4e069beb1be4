import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { PersonRole } from '@tabhold/protocol/api/sessions';
import type { Handoff } from '@tabhold/protocol/dashboard/overview';

type Request = Handoff & { done(): void };

/** A person who steps into a session through the dashboard. While one does, its clients and scripts are held. */
export class Person extends EventEmitter<{ change: [] }> {
  #takeOvers = 0;
  #request: Request | null = null;

  get tookOver(): boolean {
    return this.#takeOvers > 0;
  }

  get role(): PersonRole | undefined {
    if (this.tookOver) return 'tookOver';
    return this.#request ? 'asked' : undefined;
  }

  /** What a script has asked them to do. */
  get request(): Handoff | null {
    return this.#request && { id: this.#request.id, text: this.#request.text, targetId: this.#request.targetId };
  }

  /** Returns the function that gives the session back. Several views may have it at once. */
  takeOver(): () => void {
    this.#count(1);
    return () => this.#count(-1);
  }

  /** Calls `done` when they say so. Returns the function that takes the request back. */
  ask(text: string, targetId: string, done: () => void): () => void {
    const request = { id: randomUUID(), text, targetId, done };
    this.#show(request);
    return () => this.#request === request && this.#show(null);
  }

  /** An answer counts only for the request that they saw. */
  finishRequest(id: string): void {
    if (this.#request?.id !== id) return;
    this.#request.done();
    this.#show(null);
  }

  #count(change: number): void {
    this.#takeOvers += change;
    this.emit('change');
  }

  #show(request: Request | null): void {
    this.#request = request;
    this.emit('change');
  }
}
