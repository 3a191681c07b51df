import { useEffect, useState } from "react";
import { asFailure, call } from "../api/backend";
import type { Failure, Preview, PreviewRequest, Progress } from "../api/generated";

interface Answer {
  to?: PreviewRequest;
  preview?: Preview;
  failure?: Failure;
}

/** Previews each new request object. The last preview stays while the next one is read. */
export function usePreview(request: PreviewRequest) {
  const [answer, setAnswer] = useState<Answer>({});
  const [progress, setProgress] = useState<Progress | null>(null);
  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    const publish = (result: Answer) =>
      signal.aborted || setAnswer(({ preview }) => ({ preview, ...result, to: request }));
    setProgress(null);
    call("upload_preview", request, {
      signal,
      onProgress: (next) => signal.aborted || setProgress(next),
    }).then(
      (preview) => publish({ preview }),
      (thrown) => publish({ failure: asFailure(thrown) }),
    );
    return () => stop.abort();
  }, [request]);
  const loading = answer.to !== request;
  return { preview: answer.preview, failure: loading ? undefined : answer.failure, loading, progress };
}
