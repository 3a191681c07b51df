import { Radio, Stack, Text, Textarea } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/backend";
import { type Finding, type Listed, STOPS } from "../api/generated";
import { invalid, notifySuccess } from "../api/hooks";
import { itemName } from "../base/words";
import { FormDialog } from "../components/dialogs";
import { Notice } from "../components/feedback";
import { MayHaveBeenWorked } from "./actions";

const FINDINGS: Record<Finding, { label: string; description: string; did: string }> = {
  work_on_it: {
    label: "I will work on it",
    description: "It gets a new try, which is assigned to you.",
    did: "is assigned to you",
  },
  resubmit: {
    label: "It can be tried again",
    description: "The cause has been put right, and it goes back into its queue.",
    did: "gets a new try",
  },
  verify: {
    label: "Nothing more is to be done",
    description: "It keeps its status, and no longer needs attention.",
    did: "is verified",
  },
  give_back: {
    label: "I cannot settle it",
    description: "It stays in Review for somebody else, with your note.",
    did: "is back in Review",
  },
};

const isRetry = (finding: string | null) => finding === "work_on_it" || finding === "resubmit";

export function AnswerReview({ item }: { item: Listed }) {
  const [finding, setFinding] = useState<Finding | null>(null);
  const [note, setNote] = useState("");
  const answer = async () => {
    if (!finding) throw invalid("finding", "Choose an answer.");
    await call("review_answer", { id: item.id, version: item.version, finding, note });
    notifySuccess(`${itemName(item)} ${FINDINGS[finding].did}.`);
  };
  return (
    <FormDialog title={`Review of ${itemName(item)}`} confirm="Answer" fields={["note"]} onSubmit={answer}>
      {({ errorAt }) => (
        <>
          <Text className="user-text">{item.exception?.reason ?? item.abandoned_reason}</Text>
          {item.work_done && <Notice>The work itself was done, so it must not be tried again.</Notice>}
          {item.stopped && !item.work_done && (
            <Notice>{STOPS[item.stopped]} It cannot be tried again unless a manager lets it go on.</Notice>
          )}
          <Radio.Group
            label="What did you find?"
            value={finding}
            onChange={(it) => setFinding(it as Finding)}
          >
            <Stack gap="xs" mt={6}>
              {Object.entries(FINDINGS).map(([value, { label, description }]) => (
                <Radio
                  key={value}
                  disabled={(item.work_done || Boolean(item.stopped)) && isRetry(value)}
                  {...{ value, label, description }}
                />
              ))}
            </Stack>
          </Radio.Group>
          {item.status === "abandoned" && isRetry(finding) && <MayHaveBeenWorked />}
          <Textarea
            label="Note"
            required={finding !== null && !isRetry(finding)}
            value={note}
            error={errorAt("note")}
            onChange={(event) => setNote(event.target.value)}
          />
        </>
      )}
    </FormDialog>
  );
}
