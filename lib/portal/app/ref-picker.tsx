import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "../canvas/icons.tsx";
import { type Branches, type Commit, headOf, listCommits } from "../source/repositories.ts";
import type { Server } from "../source/server.ts";
import { useAnswer } from "../source/use-answer.ts";
import { dateOf, shortCommit } from "../wording.ts";

interface RefPickerProps {
  label: string;
  server: Server;
  repo: string;
  branches: Branches;
  /** A branch or a commit. Without one, the default branch. */
  value: string | undefined;
  onChange(ref: string): void;
}

function commitText({ commit, message, author, time }: Commit): string {
  return [shortCommit(commit), message, author, dateOf(time)].filter(Boolean).join(" · ");
}

export function RefPicker({ label, server, repo, branches, value, onChange }: RefPickerProps): JSX.Element {
  const head = headOf(branches, value);
  // A commit does not say which branch it was picked from.
  const [pickedFrom, setPickedFrom] = useState<string>();
  const tipOf = branches.branches.filter(({ commit }) => value && commit.startsWith(value)).map((tip) => tip.branch);
  const branch = head?.branch ?? pickedFrom ?? (tipOf.length === 1 ? tipOf[0] : branches.defaultBranch);
  const answer = useAnswer(() => listCommits(server, repo, branch), [server, repo, branch, branches]);
  const commits = answer.latest ?? [];
  const picked = head ? undefined : commits.find(({ commit }) => value && commit.startsWith(value));
  const isElsewhere = Boolean(value && !head && !picked);
  const isBranchUnknown = isElsewhere && Boolean(answer.value);
  const onCommit = (commit: string): void => {
    setPickedFrom(branch);
    onChange(commit || (branch ?? ""));
  };
  return (
    <div class="line-up ref-picker">
      <Icon name="branch" />
      <select
        aria-label={`${label} branch`}
        value={isBranchUnknown ? "" : branch}
        onChange={(event) => onChange(event.currentTarget.value)}
      >
        {isBranchUnknown && (
          <option value="" disabled>
            Branch
          </option>
        )}
        {branches.branches.map(({ branch: name }) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
      <select
        aria-label={`${label} commit`}
        value={head ? "" : (picked?.commit ?? value ?? "")}
        onChange={(event) => onCommit(event.currentTarget.value)}
      >
        <option value="">Latest commit</option>
        {isElsewhere && value && <option value={value}>{shortCommit(value)}</option>}
        {commits.map((commit) => (
          <option key={commit.commit} value={commit.commit}>
            {commitText(commit)}
          </option>
        ))}
      </select>
    </div>
  );
}
