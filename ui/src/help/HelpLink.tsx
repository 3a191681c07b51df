import { Button } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { IconHelp } from "@tabler/icons-react";
import { useRouter } from "@tanstack/react-router";
import { use, useRef } from "react";
import { attempt } from "../api/hooks";
import { HiddenContext } from "../base/hidden";
import { routeAt } from "../base/navigation";
import { useOpen } from "../components/dialogs";
import { TOPICS } from "./topics";

/** The manual opens as a dialog, so the page and any form under it stay as they are. */
export function HelpLink() {
  const open = useOpen();
  const router = useRouter();
  const hidden = use(HiddenContext);
  const loading = useRef(false);
  const help = () =>
    attempt(async () => {
      if (loading.current) return;
      loading.current = true;
      const { Manual } = await import("./Manual").finally(() => {
        loading.current = false;
      });
      open(<Manual from={TOPICS[routeAt(router.state.location.pathname).page]} />);
    });
  useHotkeys([["F1", ({ repeat }) => hidden || repeat || document.querySelector(".manual") || help()]], []);
  return (
    <Button
      variant="subtle"
      className="sheds-words"
      aria-label="Help"
      leftSection={<IconHelp size={16} />}
      onClick={help}
    >
      Help
    </Button>
  );
}
