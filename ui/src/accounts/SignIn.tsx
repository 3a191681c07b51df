import { Button, Group, PasswordInput, Stack, Text, TextInput, Title } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { inBrowser, signIn } from "../api/backend";
import { useAction } from "../api/hooks";
import { useTitle } from "../base/title";
import { Problem } from "../components/feedback";
import logo from "../logo.svg";

/** A full-page form, shown in place of the app. */
export function AuthForm({
  title,
  onSubmit,
  children,
}: {
  title: string;
  onSubmit: () => void;
  children: ReactNode;
}) {
  // They were meant for the last person.
  useEffect(() => notifications.clean(), []);
  return (
    <div className="sign-in">
      <form
        noValidate
        className="panel"
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
      >
        <Stack w={320} p="xs">
          <Group gap="xs" wrap="nowrap">
            <img src={logo} alt="" width={30} height={30} />
            <Title order={1}>{title}</Title>
          </Group>
          {children}
        </Stack>
      </form>
    </div>
  );
}

/** `interrupted` says that the pages of `last` wait behind it. */
export function SignIn({ last, interrupted }: { last?: string; interrupted: boolean }) {
  const [name, setName] = useState(last ?? "");
  const [password, setPassword] = useState("");
  const action = useAction();
  const passwordBox = useRef<HTMLInputElement>(null);
  useTitle("page", "Sign in");
  const submit = () =>
    signIn({ name, password }).catch((thrown) => {
      setPassword("");
      passwordBox.current?.focus();
      throw thrown;
    });
  return (
    <AuthForm title="Sign in to Worktray" onSubmit={() => action.run(submit)}>
      {interrupted && (
        <Text role="status">Your session has ended. Sign in again to carry on, with what you had typed.</Text>
      )}
      <TextInput
        autoFocus={!last}
        label="Name"
        autoComplete="username"
        autoCapitalize="none"
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      <PasswordInput
        ref={passwordBox}
        autoFocus={Boolean(last)}
        label="Password"
        autoComplete="current-password"
        value={password}
        onChange={(event) => setPassword(event.target.value)}
      />
      <Problem failure={action.failure} />
      <Button type="submit" loading={action.busy}>
        Sign in
      </Button>
      <Text size="xs" c="dimmed">
        Forgotten it? An administrator can set a new one
        {inBrowser() ? "." : ", also with “worktray person password NAME”."}
      </Text>
    </AuthForm>
  );
}
