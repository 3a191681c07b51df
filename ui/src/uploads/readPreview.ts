import { asFailure, type CallOptions, call } from "../api/backend";
import type { Correction, Failure, Layout, Preview, PreviewRequest, UploadOptions } from "../api/generated";
import { carryOver, namesColumns } from "./carryOver";
import { forAnotherTable } from "./options";
import { isAscii } from "./respell";

/** The last reading that found columns. The answers use its labels. */
export interface Basis {
  options: UploadOptions;
  layout: Layout;
}

interface Read {
  /** As it was sent in the end. */
  request: PreviewRequest;
  preview: Preview;
  lost: Correction[];
}

/** A corrected cell does not hold what it held. */
export const isStaleCorrection = (failure?: Failure) =>
  failure?.field === "corrections" && failure.code === "conflict";

/** After a change of encoding or layout, it first finds out what the columns are called now. */
export async function readPreview(
  request: PreviewRequest,
  basis: Basis | undefined,
  how: CallOptions,
): Promise<Read> {
  const read = async (request: PreviewRequest, lost: Correction[] = []) => {
    how.signal?.throwIfAborted();
    return { request, lost, preview: await call("upload_preview", request, how) };
  };
  const given = request.options ?? {};
  const isAsBefore = basis?.options.encoding === given.encoding && basis?.options.layout === given.layout;
  if (!basis || isAsBefore || !namesColumns(given)) return read(request);

  const bare = await read({ ...request, options: forAnotherTable(given, { header_row: given.header_row }) });
  // The answers wait until the question that hides the columns is answered.
  if (bare.preview.layout.columns.length === 0) return { ...bare, request };
  const { options, lost } = carryOver(given, basis.layout, bare.preview.layout);
  try {
    return await read({ ...request, options }, lost);
  } catch (thrown) {
    const all = options.corrections ?? [];
    const corrections = all.filter(({ was }) => isAscii(was ?? ""));
    if (!isStaleCorrection(asFailure(thrown)) || corrections.length === all.length) throw thrown;
    const respelled = all.filter((correction) => !corrections.includes(correction));
    return read({ ...request, options: { ...options, corrections } }, [...lost, ...respelled]);
  }
}
