import { useState } from 'preact/hooks';
import { TOKEN_PATTERN } from './token.js';

export function Login({ problem, onToken }: { problem: string; onToken: (token: string) => Promise<void> }) {
  const [token, setToken] = useState('');
  return (
    <main class="login">
      <form
        class="panel"
        onSubmit={(event) => {
          event.preventDefault();
          void onToken(token.trim());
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
