import type { PersonRole } from '@tabhold/protocol/api/sessions';
import { Pause } from './pause.ts';

/** The objects by which a page waits for a script. */
const ANSWERS_PAGE = /^(Route|BindingCall|WebSocketRoute|Request|Response|APIRequestContext)$/;

/** What a person at the dashboard keeps scripts from doing. The executor has one, and tells that of its engine. */
export class Presence {
  /** While they have taken over, nothing acts. */
  readonly takeOver = new Pause();
  /** While they have, or a script has asked for them, dialogs are theirs to answer. */
  readonly visit = new Pause();

  set(person: PersonRole | undefined): void {
    this.takeOver.set(person === 'tookOver');
    this.visit.set(person !== undefined);
  }

  /** What a call to an object of this type must wait for, if anything. */
  holds(type: string): Promise<void> | undefined {
    return ANSWERS_PAGE.test(type) ? undefined : this.takeOver.over;
  }
}
