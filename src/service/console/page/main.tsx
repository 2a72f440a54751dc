import { render } from 'preact';
import { useEffect, useReducer, useState } from 'preact/hooks';
import { Api, messageOf } from './api.js';
import { Console } from './console.js';
import { Connecting, Login } from './login.js';
import { forgetToken, keepToken, takeToken } from './token.js';
import { Watch } from './watch.js';

/** The token is kept until the guard refuses it, so that a guard which is away costs no login. */
function watchWith(token: string | undefined): Watch | undefined {
  if (token === undefined) return undefined;
  keepToken(token);
  return new Watch(new Api(token));
}

function App() {
  const [watch, setWatch] = useState(() => watchWith(takeToken()));
  const [problem, setProblem] = useState('');
  const [, redraw] = useReducer((count: number, step: 1) => count + step, 0);

  function logOut(why = ''): void {
    forgetToken();
    setWatch(undefined);
    setProblem(why);
  }

  useEffect(() => {
    addEventListener('hashchange', () => setWatch(watchWith(takeToken())));
  }, []);

  useEffect(() => {
    void watch?.run(() => redraw(1)).catch((error: unknown) => logOut(messageOf(error)));
    return () => watch?.stop();
  }, [watch]);

  if (!watch) return <Login problem={problem} onToken={(token) => setWatch(watchWith(token))} />;
  const { status } = watch;
  if (!status) return <Connecting problem={watch.problem} onLogOut={() => logOut()} />;
  return <Console watch={watch} status={status} onLogOut={() => logOut()} />;
}

// Without its style sheet the map would grow for ever. The page's own script then loads it all again.
if (getComputedStyle(document.documentElement).getPropertyValue('--ink') !== '') {
  document.querySelector('#loading')?.remove();
  render(<App />, document.body);
}
