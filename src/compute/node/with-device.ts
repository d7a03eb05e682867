import { OptionError } from '../../model/errors.js';
import { DEVICES, type Device, type DeviceKind } from '../device.js';

/** Opens the GPU if it is asked for, lends it to `work`, and closes it however that turns out. */
export async function withDevice<T>(
  { device = 'cpu', signal }: { device?: DeviceKind; signal?: AbortSignal },
  work: (device?: Device) => Promise<T>,
): Promise<T> {
  if (!DEVICES.includes(device)) throw new OptionError(`device must be ${DEVICES.join(' or ')}, not ${device}`);
  if (device === 'cpu') return work();
  const gpu = await (await import('./open-gpu.js')).openGpu(signal);
  return work(gpu).finally(() => gpu.close());
}
