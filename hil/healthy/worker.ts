import { serve } from '../lockstep/pool.js';
import { flyHealthy } from './fly.js';

serve(flyHealthy);
