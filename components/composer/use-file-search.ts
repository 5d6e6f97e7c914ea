import { useEffect, useState } from "react";
import { useApi } from "@/components/data/server";
import { messageOf } from "@/lib/errors";
import type { FileMatches } from "@/lib/protocol/library";
import type { FilesRoutes } from "@/lib/routes";

interface FileSearch extends FileMatches {
  /** The paths still belong to an earlier query, or may be about to change. */
  loading: boolean;
  error?: string;
  /** What the paths were found for. */
  query: string;
}

const NOTHING = { paths: [], partial: false };

/** Searches while `query` is defined. Each time that starts, the server lists the files anew. */
export function useFileSearch(workspaceId: string, query: string | undefined): FileSearch {
  const api = useApi();

  const [listed, setListed] = useState(false);
  const [answer, setAnswer] = useState<FileMatches & { query: string; listed: boolean; error?: string }>();
  const open = query !== undefined;

  useEffect(() => {
    if (!open) return;
    const request = new AbortController();
    const done = () => request.signal.aborted || setListed(true);
    api.plugin<FilesRoutes>(workspaceId, "files")("POST /refresh", { signal: request.signal }).then(done, done);
    return () => {
      request.abort();
      setListed(false);
      setAnswer(undefined);
    };
  }, [api, workspaceId, open]);

  useEffect(() => {
    if (query === undefined) return;
    // Not aborted, which would cost the connection at every keystroke.
    let wanted = true;
    void api
      .plugin<FilesRoutes>(workspaceId, "files")("GET /search", { query: { q: query } })
      .catch((error: unknown) => ({ ...NOTHING, error: messageOf(error) }))
      .then((matches) => wanted && setAnswer({ ...matches, query, listed }));
    return () => {
      wanted = false;
    };
  }, [api, workspaceId, query, listed]);

  if (!answer) return { ...NOTHING, query: "", loading: true };
  return { ...answer, loading: answer.query !== query || (answer.paths.length === 0 && !answer.listed) };
}
