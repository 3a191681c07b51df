import { use, useEffect, useEffectEvent, useState, useSyncExternalStore } from "react";
import { asFailure, isDisconnected } from "../api/backend";
import { isConnected, watchConnection } from "../api/browser/connection";
import type { Correction, Failure, Preview, PreviewRequest, Progress, UploadOptions } from "../api/generated";
import { HiddenContext } from "../base/hidden";
import { type Basis, isStaleCorrection, readPreview } from "./readPreview";

interface Answer {
  to?: PreviewRequest;
  preview?: Preview;
  basis?: Basis;
  failure?: Failure;
}

/** Holds a request, and previews each new one. The last preview stays while the next one is read. */
export function usePreview(first: PreviewRequest) {
  const [request, setRequest] = useState(first);
  const [answer, setAnswer] = useState<Answer>({});
  const [progress, setProgress] = useState<Progress | null>(null);
  const [lost, setLost] = useState<Correction[]>([]);
  const options = request.options ?? {};
  const { preview } = answer;
  const loading = answer.to !== request;
  const failure = loading ? undefined : answer.failure;
  const lose = (more: Correction[] = []) => setLost((lost) => [...new Set([...lost, ...more])]);

  const read = useEffectEvent(async (request: PreviewRequest, signal: AbortSignal) => {
    if (!loading) return;
    setProgress(null);
    try {
      const onProgress = (next: Progress) => signal.aborted || setProgress(next);
      const { request: to, preview, lost } = await readPreview(request, answer.basis, { signal, onProgress });
      if (signal.aborted) return;
      const { layout } = preview;
      const basis = layout.columns.length > 0 ? { options: to.options ?? {}, layout } : answer.basis;
      setRequest(to);
      setAnswer({ to, preview, basis });
      lose(lost);
    } catch (thrown) {
      if (!signal.aborted) setAnswer((last) => ({ ...last, to: request, failure: asFailure(thrown) }));
    }
  });
  useEffect(() => {
    const stop = new AbortController();
    void read(request, stop.signal);
    return () => stop.abort();
  }, [request]);

  const retry = () => setRequest({ ...request });
  const signedIn = !use(HiddenContext);
  const reachable = useSyncExternalStore(watchConnection, isConnected) && signedIn;
  const goOn = useEffectEvent(() => isDisconnected(failure ?? null) && retry());
  useEffect(() => void (reachable && goOn()), [reachable]);

  const setOptions = (next: UploadOptions) => {
    // Another table starts without a list of corrections. Undoing them leaves an empty one.
    if (!next.corrections) lose(options.corrections);
    const isMadeAgain = ({ line, column }: Correction) =>
      next.corrections?.some((made) => made.line === line && made.column === column);
    setLost((lost) => lost.filter((correction) => !isMadeAgain(correction)));
    setRequest({ ...request, options: next });
  };

  // What was decided about single rows belongs to the content that was shown.
  const [changed, setChanged] = useState(false);
  const readAfresh = () => {
    setChanged(true);
    lose(options.corrections);
    setRequest({
      queue: request.queue,
      file: request.file,
      options: { ...options, corrections: [], add_lines: [], doubtful_rows: null, date_cells: {} },
    });
  };
  const [digest, setDigest] = useState<string>();
  if (preview && preview.digest !== digest) {
    setDigest(preview.digest);
    if (digest) readAfresh();
  } else if (isStaleCorrection(failure) && options.corrections?.length) readAfresh();

  return {
    ...{ request, setRequest, options, setOptions, retry },
    ...{ preview, failure, loading, progress },
    ...{ changed, readAfresh, lost, dismissLost: () => setLost([]) },
  };
}
