import { Checkbox, NativeSelect, Stack, Text } from "@mantine/core";
import { SpanInput, WholeInput } from "../components/inputs";
import { FlowSettings } from "./FlowSettings";
import type { FormSectionProps, WithDefaults } from "./formSection";
import { SlaSettings } from "./SlaSettings";

type Flag =
  "urgent_first" | "retry_delay_doubles" | "retry_keeps_place" | "retry_abandoned" | "stop_at_deadline";

export function AdvancedSettings({ settings, defaults, set, errorAt }: WithDefaults) {
  const flag = (name: Flag, label: string, description: string) => (
    <Checkbox
      label={label}
      description={description}
      checked={settings[name]}
      onChange={(event) => set({ [name]: event.target.checked })}
    />
  );
  return (
    <Stack gap="md">
      {flag(
        "urgent_first",
        "Urgent items first",
        "Priority and deadline count in the order. Turn this off to go by arrival alone.",
      )}
      <SpanInput
        label="Lease"
        description="How long a robot or a person may stay silent on an item. After that it is Abandoned: its outcome is unknown."
        value={settings.lease_seconds}
        error={errorAt("lease_seconds")}
        onChange={(lease_seconds) => set({ lease_seconds })}
      />
      {settings.max_retries !== 0 ? (
        <>
          <SpanInput
            label="Retry delay"
            description="How long to wait before trying again. With 0, the retry is ready at once."
            value={settings.retry_delay_seconds}
            error={errorAt("retry_delay_seconds")}
            onChange={(retry_delay_seconds) => set({ retry_delay_seconds })}
          />
          {flag(
            "retry_delay_doubles",
            "Double the delay each time",
            "Gives a system that is down longer and longer to recover.",
          )}
          {flag(
            "retry_keeps_place",
            "A retry keeps its place",
            "Otherwise it joins the queue as a new arrival.",
          )}
          {flag(
            "retry_abandoned",
            "Retry abandoned items",
            "Their work may have been done. Tick this only if doing it twice is harmless.",
          )}
        </>
      ) : (
        <Text size="xs" c="dimmed">
          Turn on Auto retry to set a retry delay, or to retry abandoned items.
        </Text>
      )}
      <FlowSettings {...{ settings, defaults, set, errorAt }} />
      <SlaSettings {...{ settings, set, errorAt }} />
      {flag(
        "stop_at_deadline",
        "Stop at the deadline",
        "A waiting item that is past its deadline goes to Review instead of being handed out, also one that is late already. Resubmit it there to have it worked anyway.",
      )}
      <Removal {...{ settings, set, errorAt }} />
    </Stack>
  );
}

function Removal({ settings: { remove_after_days: days }, set, errorAt }: FormSectionProps) {
  return (
    <>
      <NativeSelect
        label="Remove finished items"
        description="Their data, logs and files are erased. Figures, charts and used references stay. A failure stays until it is verified."
        data={[
          { value: "", label: "Never" },
          { value: "0", label: "Successful ones, at once" },
          { value: "30", label: "After some days" },
        ]}
        value={days === null ? "" : days === 0 ? "0" : "30"}
        onChange={({ target }) => set({ remove_after_days: target.value ? Number(target.value) : null })}
      />
      {days !== null && days !== 0 && (
        <WholeInput
          label="Days to keep them"
          min={1}
          value={days}
          error={errorAt("remove_after_days")}
          onChange={(remove_after_days) => set({ remove_after_days })}
        />
      )}
    </>
  );
}
