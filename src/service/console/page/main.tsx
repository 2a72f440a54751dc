import { render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Api, messageOf } from './api.js';
import { Console } from './console.js';
import { Login } from './login.js';
import { forgetToken, keepToken, takeToken, tokenProblem } from './token.js';
import { Watch } from './watch.js';

function App() {
  const [session, setSession] = useState<{ api: Api; watch: Watch }>();
  const [problem, setProblem] = useState('');

  function logOut(why = ''): void {
    forgetToken();
    setSession(undefined);
    setProblem(why);
  }

  async function logIn(token: string): Promise<void> {
    setProblem('');
    const api = new Api(token);
    try {
      const watch = new Watch(api, await api.call('status'));
      keepToken(token);
      setSession({ api, watch });
    } catch (error) {
      setProblem(tokenProblem(error) ?? messageOf(error));
    }
  }

  useEffect(() => {
    const enter = () => {
      const token = takeToken();
      if (token) void logIn(token);
    };
    enter();
    addEventListener('hashchange', enter);
  }, []);

  useEffect(() => {
    void session?.watch.run().catch((error: unknown) => logOut(tokenProblem(error) ?? messageOf(error)));
    return () => session?.watch.stop();
  }, [session]);

  return session ? (
    <Console {...session} onLogOut={() => logOut()} />
  ) : (
    <Login problem={problem} onToken={logIn} />
  );
}

render(<App />, document.body);
