import { Button, Group, Text, Textarea } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/backend";
import type { Event } from "../api/generated";
import { useAction } from "../api/hooks";
import { useCan } from "../base/session";
import { Section } from "../components/Section";
import { Time } from "../components/Time";

export function CommentEntry({ comment, withQueue }: { comment: Event; withQueue?: boolean }) {
  return (
    <div>
      <Text size="xs" c="dimmed">
        {comment.actor}
        {withQueue && comment.queue && ` in ${comment.queue}`}, <Time at={comment.at} />
      </Text>
      <Text className="user-text">{comment.reason}</Text>
    </div>
  );
}

export function Comments({ id, events }: { id: number; events: Event[] }) {
  const [text, setText] = useState("");
  const action = useAction();
  const mayWrite = useCan()("item_comment");
  const comments = events.filter((event) => event.action === "commented");
  const add = () => action.run(() => call("item_comment", { id, text }).then(() => setText("")));
  return (
    (mayWrite || comments.length > 0) && (
      <Section title="Comments">
        {comments.map((comment) => (
          <CommentEntry key={comment.id} comment={comment} />
        ))}
        {mayWrite && (
          <Group gap="xs" align="flex-start" wrap="nowrap">
            <Textarea
              flex={1}
              autosize
              aria-label="Comment"
              placeholder="Add a comment"
              value={text}
              error={action.failure?.message}
              onChange={(event) => setText(event.target.value)}
            />
            <Button variant="default" aria-label="Add comment" disabled={!text.trim()} onClick={add}>
              Add
            </Button>
          </Group>
        )}
      </Section>
    )
  );
}
