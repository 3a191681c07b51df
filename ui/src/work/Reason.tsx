import { NativeSelect, Textarea, TextInput } from "@mantine/core";
import type { Words } from "../desk/drafts";

interface Props {
  /** The reasons to pick from. */
  standard: string[];
  words: Words;
  error?: string;
  set: (change: Partial<Words>) => void;
}

export function Reason({ standard, words: { reason, details }, error, set }: Props) {
  const picked = standard.includes(reason) ? reason : "";
  return (
    <>
      {standard.length > 0 && (
        <NativeSelect
          label="Standard reason"
          data={[{ value: "", label: "None of these" }, ...standard]}
          value={picked}
          onChange={(event) => set({ reason: event.target.value })}
        />
      )}
      <TextInput
        required
        label="Reason"
        value={reason}
        error={error}
        onChange={(event) => set({ reason: event.target.value })}
      />
      <Textarea
        label="Details"
        autosize
        minRows={2}
        value={details}
        onChange={(event) => set({ details: event.target.value })}
      />
    </>
  );
}
