// Scripts that run in a tab before the page's own. Each is sent as text, so it can use nothing from outside itself.

/** `window.until(condition, argument, timeout)` polls in the page, which costs far less than asking from outside. */
export function addPolling() {
  window.waits = 0;
  window.until = async (condition, argument, timeout) => {
    window.waits++;
    try {
      for (const end = Date.now() + timeout; Date.now() < end; await new Promise((resolve) => setTimeout(resolve, 20))) {
        const value = condition(argument);
        if (value) return value;
      }
      throw new Error('timed out');
    } finally {
      window.waits--;
    }
  };
}

/** Frames come at 25 Hz, and at a headset's 72 Hz only while a test waits on a tab that is in VR. */
export function paceFrames() {
  const callbacks = new Map();
  let [count, timer] = [0, undefined];
  function frame() {
    timer = undefined;
    const time = performance.now();
    for (const [id, callback] of [...callbacks]) {
      try {
        if (callbacks.delete(id)) callback(time);
      } catch (error) {
        reportError(error);
      }
    }
  }
  window.requestAnimationFrame = (callback) => {
    timer ??= setTimeout(frame, window.waits > 0 && window.headset?.activeSession ? 14 : 40);
    callbacks.set(++count, callback);
    return count;
  };
  window.cancelAnimationFrame = (id) => callbacks.delete(id);
}

/**
 * three.js only updates its matrices in a frame, unless `window.renderFrame(read)` has asked for it to be
 * rendered. That resolves to what `read` returns while the picture is still in the canvas.
 */
export function renderOnRequest() {
  let requested;
  window.renderFrame = (read = () => {}) => new Promise((resolve) => (requested = () => resolve(read())));
  // three.js hands each new renderer to this hook.
  window.__THREE_DEVTOOLS__ = new EventTarget();
  window.__THREE_DEVTOOLS__.addEventListener('observe', ({ detail: renderer }) => {
    if (!renderer.isWebGLRenderer) return;
    const { render } = renderer;
    function skip(scene, camera) {
      if (!requested) {
        scene.updateMatrixWorld();
        return renderer.xr.isPresenting && renderer.xr.updateCamera(camera);
      }
      // Rendering may render more, such as reflections.
      renderer.render = render;
      renderer.render(scene, camera);
      renderer.render = skip;
      requested = void requested();
    }
    renderer.render = skip;
  });
}

/** A frame that is rendered still compiles its shaders, but fills no pixels. */
export function skipDrawCalls() {
  for (const call of ['clear', 'drawArrays', 'drawArraysInstanced', 'drawElements', 'drawElementsInstanced']) {
    WebGL2RenderingContext.prototype[call] = () => {};
  }
}

/** Loading leaves out what only a picture needs: shaders wait for a rendered frame, a glTF's own images are one pixel, and the bar stands still. */
export function skipGraphicsLoading() {
  const style = new CSSStyleSheet();
  style.replaceSync('progress:indeterminate { visibility: hidden }');
  document.adoptedStyleSheets = [style];
  window.__THREE_DEVTOOLS__.addEventListener('observe', ({ detail }) => detail.isWebGLRenderer && (detail.compileAsync = async () => {}));
  const [{ fetch }, { createObjectURL }, SKIPPED] = [window, URL, 'blob:skipped'];
  URL.createObjectURL = (blob) => (/^image\/(?!svg)/.test(blob.type) ? SKIPPED : createObjectURL(blob));
  window.fetch = async (url, options) => (url === SKIPPED ? { blob() {} } : fetch(url, options));
  window.createImageBitmap = async () => new ImageData(1, 1);
}

export function keepSocket() {
  window.WebSocket = class extends WebSocket {
    constructor(...all) {
      super(...all);
      window.socket = this;
    }
  };
}

/** After the emulator's own script. */
export function installHeadset() {
  window.headset = new window.IWER.XRDevice(window.IWER.metaQuest3);
  window.headset.installRuntime({ forceInstall: true });
}
