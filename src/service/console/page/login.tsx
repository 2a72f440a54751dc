import { useState } from 'preact/hooks';
import { TOKEN_PATTERN } from './token.js';

export function Login({ problem, onToken }: { problem: string; onToken: (token: string) => void }) {
  const [token, setToken] = useState('');
  return (
    <main class="login">
      <form
        class="panel"
        onSubmit={(event) => {
          event.preventDefault();
          onToken(token.trim());
        }}
      >
        <h1>
          <img src="icon.svg" alt="" width={36} height={36} /> baudguard
        </h1>
        <label>
          Operator's token
          <input
            type="password"
            autocomplete="current-password"
            autofocus
            required
            pattern={TOKEN_PATTERN}
            title="One word, as baudguard token printed it"
            value={token}
            onInput={(event) => setToken(event.currentTarget.value)}
          />
        </label>
        <button class="solid">Log in</button>
        <p class="soft">Every order and ruling is recorded with the name that the token was made for.</p>
        <p role="alert" class="problem">
          {problem}
        </p>
      </form>
    </main>
  );
}

/** With a token, until the guard first answers. */
export function Connecting({ problem, onLogOut }: { problem: string; onLogOut: () => void }) {
  return (
    <main class="login">
      <div class="panel" role="status">
        <h1>Connecting to the guard…</h1>
        {problem && (
          <>
            <p>{problem} Nothing is known of the vehicle. This page keeps trying by itself.</p>
            <button onClick={onLogOut}>Log out</button>
          </>
        )}
      </div>
    </main>
  );
}
