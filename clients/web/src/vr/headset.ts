// The VR session and its button.

import type { Input } from 'holdfast-client';
import type { WebXRManager } from 'three';
import type { Hud } from '../page/hud.js';

export class Headset {
  readonly #down = new Set<number>();
  #pinching = false;

  constructor(
    private readonly xr: WebXRManager,
    private readonly hud: Hud,
  ) {
    xr.addEventListener('sessionstart', () => void this.#updateButton());
    xr.addEventListener('sessionend', () => void this.#updateButton());
    navigator.xr?.addEventListener('devicechange', () => void this.#updateButton());
    hud.vrButton.addEventListener('click', () => (xr.isPresenting ? this.exit() : void this.#enter()));
    void this.#updateButton();
  }

  exit(): void {
    void this.xr.getSession()?.end();
  }

  /** Whether a button has gone down on either controller since this was last asked. */
  justPressed(button: number): boolean {
    const sources = [...(this.xr.getSession()?.inputSources ?? [])];
    const down = sources.some(({ hand, gamepad }) => !hand && gamepad?.buttons[button]?.pressed);
    const fresh = down && !this.#down.has(button);
    if (down) this.#down.add(button);
    else this.#down.delete(button);
    return fresh;
  }

  /** The same for a pointer, such as a look and a pinch. */
  justPinched({ pointers = [] }: Input): boolean {
    const before = this.#pinching;
    this.#pinching = pointers.some(({ pressed }) => pressed);
    return this.#pinching && !before;
  }

  async #updateButton(): Promise<void> {
    const supported = await navigator.xr?.isSessionSupported('immersive-vr').catch(() => false);
    const button = this.hud.vrButton;
    button.disabled = !supported;
    if (supported) button.textContent = this.xr.isPresenting ? 'Leave VR' : 'Enter VR';
    else button.textContent = isSecureContext ? 'No VR headset found' : 'VR needs HTTPS or localhost';
  }

  async #enter(): Promise<void> {
    let session;
    try {
      session = await navigator.xr!.requestSession('immersive-vr', { optionalFeatures: ['local-floor', 'hand-tracking'] });
      // The server gives a floor to a space that has none.
      this.xr.setReferenceSpaceType(await session.requestReferenceSpace('local-floor').then(() => 'local-floor' as const, () => 'local' as const));
      await this.xr.setSession(session);
    } catch (error) {
      console.warn('Cannot enter VR:', error);
      this.hud.notify('Cannot enter VR. Check that the headset is on, that no other page is using it, and that this one is allowed to');
      await session?.end();
    }
  }
}
