import { render } from 'preact';

render(<h1>baudguard</h1>, document.body);
