import { Anchor, Group, PasswordInput, Textarea, TextInput } from "@mantine/core";
import { useState } from "react";
import type { Email } from "../api/generated";
import { Choice, PORT, WholeInput } from "../components/inputs";

export const EMAIL_FIELDS = ["to", "from", "host", "port", "username", "password", "authority"];

const SECURITY = { starttls: "STARTTLS", tls: "TLS" };
const USUAL_PORT = { starttls: 587, tls: 465 };

interface Props {
  email: Email;
  hasPassword: boolean;
  errorAt: (field: string) => string | undefined;
  onChange: (email: Email) => void;
}

export function EmailFields({ email, hasPassword, errorAt, onChange }: Props) {
  const [to, setTo] = useState(email.to.join(", "));
  const [ownAuthority, setOwnAuthority] = useState(Boolean(email.authority));
  const set = (change: Partial<Email>) => onChange({ ...email, ...change });
  const text = (field: "from" | "host" | "username" | "password" | "authority") => ({
    value: email[field] ?? "",
    error: errorAt(field),
    onChange: ({ target }: { target: { value: string } }) => set({ [field]: target.value }),
  });
  return (
    <>
      <Group grow align="flex-start">
        <TextInput
          required
          label="To"
          placeholder="ann@example.com, bo@example.com"
          value={to}
          error={errorAt("to")}
          onChange={({ target: { value } }) => {
            setTo(value);
            set({ to: value.split(/[,;\s]+/).filter(Boolean) });
          }}
        />
        <TextInput required label="From" placeholder="worktray@example.com" {...text("from")} />
      </Group>
      <Group align="flex-start" wrap="nowrap">
        <TextInput required flex={1} label="Mail server" placeholder="smtp.example.com" {...text("host")} />
        <Choice
          label="Encryption"
          labels={SECURITY}
          value={email.security}
          onChange={(security) =>
            set({
              security,
              port: email.port === USUAL_PORT[email.security] ? USUAL_PORT[security] : email.port,
            })
          }
        />
        <WholeInput
          label="Port"
          w={90}
          {...PORT}
          value={email.port ?? USUAL_PORT[email.security]}
          error={errorAt("port")}
          onChange={(port) => set({ port })}
        />
      </Group>
      <Group grow align="flex-start">
        <TextInput label="User name" autoComplete="off" {...text("username")} />
        <PasswordInput
          label="Password"
          autoComplete="off"
          placeholder={hasPassword ? "Unchanged" : undefined}
          {...text("password")}
        />
      </Group>
      {ownAuthority ? (
        <Textarea
          label="Your company's certificate authority"
          description="Paste its certificate, if this computer does not trust the mail server."
          placeholder="-----BEGIN CERTIFICATE-----"
          rows={3}
          {...text("authority")}
        />
      ) : (
        <Anchor component="button" type="button" ta="left" onClick={() => setOwnAuthority(true)}>
          Trust your company's own certificate authority…
        </Anchor>
      )}
    </>
  );
}
