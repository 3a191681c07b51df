import { useQuery } from "@tanstack/react-query";
import { createHashHistory, RouterProvider } from "@tanstack/react-router";
import { useEffect, useState } from "react";
import { ChoosePassword } from "../accounts/passwords";
import { SignIn } from "../accounts/SignIn";
import { reloadApp } from "../accounts/signOut";
import {
  asFailure,
  call,
  inBrowser,
  onStoreChanged,
  type Started,
  start,
  stopInterceptingClosing,
} from "../api/backend";
import type { Whoami } from "../api/generated";
import { refresh } from "../api/hooks";
import { followHand } from "../api/stillness";
import { HiddenContext } from "../base/hidden";
import { installInputGuard } from "../base/inputGuard";
import { SessionContext } from "../base/session";
import { setZone } from "../base/zone";
import { Dialogs } from "../components/dialogs";
import { Problem } from "../components/feedback";
import { CannotOpen } from "../settings/Restore";
import { Leaving } from "./Leaving";
import { createAppRouter } from "./router";
import { TestCopyBanner } from "./SiteBanners";
import { Upgrading } from "./Upgrading";

const history = createHashHistory();

export function App() {
  const started = useQuery({ queryKey: ["start"], queryFn: start, meta: { once: true } });
  useEffect(installInputGuard, []);
  useEffect(followHand, []);
  useEffect(() => void (inBrowser() || stopInterceptingClosing()), []);
  if (started.error) {
    return (
      <Dialogs>
        <CannotOpen message={asFailure(started.error).message} tryAgain={() => void started.refetch()} />
      </Dialogs>
    );
  }
  if (!started.data) return !inBrowser() && <Upgrading />;
  return <AuthGate started={started.data} />;
}

/** Null while nobody is signed in. As an error, each refresh would clear it, and the form with it. */
async function fetchCurrentUser(): Promise<Whoami | null> {
  try {
    const whoami = await call("whoami", {});
    if (inBrowser()) setZone(whoami.zone);
    return whoami;
  } catch (thrown) {
    if (asFailure(thrown).code === "unauthorized") return null;
    throw thrown;
  }
}

/** Shows the pages to whoever has signed in, and asks anybody else to. */
function AuthGate({ started }: { started: Started }) {
  const { data: whoami, error } = useQuery({ queryKey: ["who is here"], queryFn: fetchCurrentUser });
  const inside = whoami && !whoami.must_change_password ? whoami : null;
  const listens = inside !== null || whoami === undefined;
  useEffect(() => onStoreChanged(() => void refresh(), listens), [listens]);
  const [last, setLast] = useState<Whoami | null>(null);
  const isDifferentUser = inBrowser() && last && whoami && whoami.account !== last.account;
  if (inside && inside !== last && !isDifferentUser) setLast(inside);

  // Whoever signs in next starts afresh, and not among another person's filters.
  const [leftAt, setLeftAt] = useState<string | null>(null);
  const isOut = whoami === null || Boolean(isDifferentUser);
  useEffect(() => {
    if (inBrowser()) setLeftAt(isOut ? location.hash : null);
    else if (isOut) history.replace("/", undefined, { ignoreBlocker: true });
  }, [isOut]);
  // A link that was opened at the sign-in is the newcomer's own.
  useEffect(
    () => void (isDifferentUser && leftAt !== null && reloadApp(location.hash !== leftAt)),
    [isDifferentUser, leftAt],
  );

  if (whoami === undefined) return <Problem failure={error && asFailure(error)} />;
  if (isDifferentUser) return null;
  // A browser's session can end under an open form, which then waits unseen for the same person.
  const person = inside ?? (inBrowser() ? last : null);
  return (
    <>
      {person && (
        <SessionContext value={{ ...started, ...person }}>
          <HiddenContext value={!inside}>
            <div hidden={!inside}>
              <Pages key={person.name} />
            </div>
          </HiddenContext>
        </SessionContext>
      )}
      {!inside && (
        <Dialogs>
          {!inBrowser() && <Leaving />}
          {started.is_test_copy && (
            <div className="banners over-sign-in">
              <TestCopyBanner />
            </div>
          )}
          {whoami ? (
            <ChoosePassword name={whoami.name} />
          ) : (
            <SignIn last={last?.account ? last.name : undefined} interrupted={person !== null} />
          )}
        </Dialogs>
      )}
    </>
  );
}

function Pages() {
  const [router] = useState(() => createAppRouter(history));
  return <RouterProvider router={router} />;
}
