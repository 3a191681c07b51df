import { inBrowser, signIn } from "../api/backend";
import { draftsSent, forgetDraft } from "../desk/drafts";

/** Loads the page anew, so that it remembers nothing of the last person. */
export function reloadApp(keepAddress = false) {
  forgetDraft();
  if (!keepAddress) history.replaceState(history.state, "", "#/");
  location.reload();
}

export async function signOut() {
  await draftsSent();
  await signIn(null);
  if (inBrowser()) reloadApp();
}
