import { type FolderState, ROUTES } from '../routes.js';
import { showRemarks, showStatus } from './panel.js';
import { Stage } from './stage.js';
import { Viewer } from './viewer.js';

/** The page asks, because a browser holds only six connections to a server, and each open stream would take one. */
const POLL_MILLISECONDS = 250;

let viewer: Viewer | undefined;
/** The last version that the page tried to load, and why it could not. */
let tried: { version: string; problem?: string } | undefined;

async function askState(): Promise<FolderState> {
  return (await fetch(ROUTES.state)).json();
}

/** A bake that cannot be loaded leaves the last one on show. */
async function load({ version, problem, remarks }: FolderState): Promise<void> {
  tried = { version, problem };
  if (problem) return;
  try {
    showStatus(viewer ? 'Loading the new bake…' : 'Loading…');
    const stage = await Stage.load();
    // A bake that landed meanwhile may have left this one with files of both. Its own load comes next.
    if ((await askState()).version !== version) return stage.dispose();
    if (viewer) viewer.show(stage);
    else viewer = new Viewer(stage);
    showRemarks(remarks);
  } catch (error) {
    tried.problem = error instanceof Error ? error.message : String(error);
  }
}

for (;;) {
  const state = await askState().catch(() => undefined);
  if (state && state.version !== tried?.version) {
    await load(state);
    continue;
  }
  if (!state) showStatus('kiln view has stopped, so new bakes will not show.');
  else if (state.activity?.state === 'baking') showStatus('Baking…');
  else if (state.activity)
    showStatus(`The scene cannot be baked, so this is its last bake.\n${state.activity.message}`, true);
  else showStatus(tried?.problem ? `Cannot show the bake: ${tried.problem}` : '', true);
  await new Promise((resolve) => setTimeout(resolve, state ? POLL_MILLISECONDS : 2000));
}
