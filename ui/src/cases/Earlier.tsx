import { Stack } from "@mantine/core";
import type { Item } from "../api/generated";
import { useRead } from "../api/hooks";
import { Problem } from "../components/feedback";
import { Section } from "../components/Section";
import { AttachedFile } from "./Attachments";
import { CommentEntry } from "./Comments";

/** What was attached and said before the case came to this item. */
export function Earlier({ item }: { item: Item }) {
  const read = useRead("case_history", item.source.kind === "item" ? { id: item.id } : null);
  // Whoever has lost the item's queue is told that in better words.
  if (read.error && read.error.code !== "not_found") return <Problem failure={read.error} />;
  if (!read.data || read.isPlaceholderData) return null;
  const { earlier_attachments: files, earlier_comments: comments } = read.data;
  return (
    files.length + comments.length > 0 && (
      <Section title="From earlier queues">
        <Stack gap={6} mah={420} style={{ overflowY: "auto" }}>
          {comments.map((comment) => (
            <CommentEntry key={comment.id} comment={comment} withQueue />
          ))}
          {files.map((file) => (
            <AttachedFile key={file.id} attachment={file} />
          ))}
        </Stack>
      </Section>
    )
  );
}
