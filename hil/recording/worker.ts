import { serve } from '../lockstep/pool.js';
import { record } from './record.js';

serve(record);
