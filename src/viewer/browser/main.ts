import { ROUTES } from '../routes.js';
import { showStatus } from './panel.js';
import { Stage } from './stage.js';
import { Viewer } from './viewer.js';

let viewer: Viewer | undefined;
/** The versions of the bake that the server has, and that the page has loaded. */
let offered = '';
let shown = '';
let loads = Promise.resolve();

/** A bake that cannot be loaded leaves the last one on show. */
async function load(version: string): Promise<void> {
  if (version !== offered) return;
  try {
    if (version !== shown) {
      showStatus(viewer ? 'Loading the new bake…' : 'Loading…');
      const stage = await Stage.load();
      // A bake that landed meanwhile may have left this one with files of both. Its own load comes next.
      if (version !== offered) return stage.dispose();
      if (viewer) viewer.show(stage);
      else viewer = new Viewer(stage);
      shown = version;
    }
    showStatus('');
  } catch (error) {
    showStatus(`Cannot show the bake: ${error instanceof Error ? error.message : error}`);
  }
}

const versions = new EventSource(ROUTES.versions);
versions.addEventListener('message', ({ data }: MessageEvent<string>) => {
  offered = data;
  loads = loads.then(() => load(data));
});
versions.addEventListener('error', () => showStatus('kiln view has stopped, so new bakes will not show.'));
