import { Button, Checkbox, PasswordInput, Text } from "@mantine/core";
import { useState } from "react";
import { call } from "../api/backend";
import type { Account } from "../api/generated";
import { type Action, invalid, notifySuccess, useAction } from "../api/hooks";
import { useSession } from "../base/session";
import { useTitle } from "../base/title";
import { FormDialog } from "../components/dialogs";
import { Problem } from "../components/feedback";
import { fetchAccount } from "./GrantFields";
import { AuthForm } from "./SignIn";
import { signOut } from "./signOut";

const FIELDS = ["current", "password", "repeated"];

/** A new password, typed twice. One `forAnother` is a first password, unless that is unticked. */
export function useNewPassword(forAnother: boolean) {
  const [typed, setTyped] = useState({ password: "", repeated: "", must_change: forAnother });
  const checked = () => {
    if (typed.password !== typed.repeated) throw invalid("repeated", "The two passwords differ.");
    return { password: typed.password, must_change: typed.must_change };
  };
  const inputs = (errorAt: Action["errorAt"]) => (
    <>
      <PasswordInput
        required
        label="New password"
        autoComplete="new-password"
        description="At least 8 characters, and hard to guess. A few unrelated words work well."
        value={typed.password}
        error={errorAt("password")}
        onChange={(event) => setTyped({ ...typed, password: event.target.value })}
      />
      <PasswordInput
        required
        label="New password again"
        autoComplete="new-password"
        value={typed.repeated}
        error={errorAt("repeated")}
        onChange={(event) => setTyped({ ...typed, repeated: event.target.value })}
      />
      {forAnother && (
        <Checkbox
          label="They must choose their own when they sign in"
          checked={typed.must_change}
          onChange={(event) => setTyped({ ...typed, must_change: event.target.checked })}
        />
      )}
    </>
  );
  return { checked, inputs };
}

function useOwnChange(currentLabel: string) {
  const [current, setCurrent] = useState("");
  const newPassword = useNewPassword(false);
  const save = async () => call("password_change", { current, password: newPassword.checked().password });
  const inputs = (errorAt: Action["errorAt"]) => (
    <>
      <PasswordInput
        autoFocus
        data-autofocus
        required
        label={currentLabel}
        autoComplete="current-password"
        value={current}
        error={errorAt("current")}
        onChange={(event) => setCurrent(event.target.value)}
      />
      {newPassword.inputs(errorAt)}
    </>
  );
  return { save, inputs };
}

/** Changes one's own. */
export function PasswordForm() {
  const { save, inputs } = useOwnChange("Current password");
  return (
    <FormDialog
      title="Change your password"
      confirm="Save"
      fields={FIELDS}
      onSubmit={() => save().then(() => notifySuccess("The password has been changed."))}
    >
      {({ errorAt }) => inputs(errorAt)}
    </FormDialog>
  );
}

/** The only screen that a first password gives access to. */
export function ChoosePassword({ name }: { name: string }) {
  const { save, inputs } = useOwnChange("The password that you were given");
  const action = useAction();
  useTitle("page", "Choose your password");
  return (
    <AuthForm title="Choose your password" onSubmit={() => action.run(save)}>
      <Text className="user-text">
        Welcome, {name}. Before you start, choose a password that only you know.
      </Text>
      {inputs(action.errorAt)}
      {!FIELDS.includes(action.failure?.field ?? "") && <Problem failure={action.failure} />}
      <Button type="submit" loading={action.busy}>
        Save and start
      </Button>
      <Button variant="subtle" onClick={() => action.run(signOut)}>
        Sign out
      </Button>
    </AuthForm>
  );
}

export function SetPassword({ of }: { of: Account }) {
  const newPassword = useNewPassword(of.id !== useSession().account);
  const save = async () => {
    await call("person_set_password", { ...newPassword.checked(), name: (await fetchAccount(of)).name });
    notifySuccess("The password has been changed.");
  };
  return (
    <FormDialog title={`Set the password of ${of.name}`} confirm="Save" fields={FIELDS} onSubmit={save}>
      {({ errorAt }) => (
        <>
          <Text>This signs them out at every desk.</Text>
          {newPassword.inputs(errorAt)}
        </>
      )}
    </FormDialog>
  );
}
