import { Anchor } from "@mantine/core";
import { IconFlask, IconHandStop } from "@tabler/icons-react";
import { useRead } from "../api/hooks";
import { useCan } from "../base/session";
import { useOpen } from "../components/dialogs";
import { ReleaseDialog } from "../settings/Hold";

export function TestCopyBanner() {
  return (
    <p role="status" className="test-copy">
      <IconFlask size={15} />
      <span>
        <b>Test copy.</b> Nothing that you do here is real work.
      </span>
    </p>
  );
}

/** What everybody must know about the store, whatever page they are on. */
export function SiteBanners() {
  const [open, can, site] = [useOpen(), useCan(), useRead("site_get", {}).data];
  return (
    <div className="banners">
      {site?.is_test_copy && <TestCopyBanner />}
      {site?.is_on_hold && (
        <p role="status" className="on-hold">
          <IconHandStop size={15} />
          <span>
            <b>Worktray is on hold.</b> Nothing is handed out, run or sent until an administrator releases it.
          </span>
          {can("restore_dismiss") && (
            <Anchor component="button" inherit onClick={() => open(<ReleaseDialog />)}>
              Release…
            </Anchor>
          )}
        </p>
      )}
    </div>
  );
}
