import { serve } from '../support/thread';
import { learn } from './adapt-gate';

serve((given: Parameters<typeof learn>) => Promise.resolve(learn(...given)));
