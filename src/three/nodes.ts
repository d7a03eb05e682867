import type { Material, MeshLambertMaterial, Texture } from 'three';
// Older releases lack some of these names, and a bundler would stop at a named import even for a page that never gets here.
import * as TSL from 'three/tsl';
import {
  cameraWorldMatrix,
  clearcoatRoughness,
  int,
  ivec2,
  materialEmissive,
  materialReference,
  normalView,
  positionViewDirection,
  positionWorld,
  roughness,
  texture,
  toneMappingExposure,
  uniform,
  vec2,
  vec3,
  vec4,
} from 'three/tsl';
import { type LightingModel, LightingNode, type Node, type NodeBuilder, type NodeMaterial } from 'three/webgpu';
import { type BakedLight, probesFor } from './baked-light.js';
import { bakedUv, maskLights, readMap, tiltGain } from './nodes-maps.js';
import { sampleProbes, sampleReflections } from './nodes-probes.js';

type Vec3 = Node<'vec3'>;

/** The sums that lighting nodes add to. Before r188, an environment's diffuse light had one of its own. */
interface Sums {
  irradiance: Vec3;
  iblIrradiance: Vec3;
  radiance: Vec3;
  lightingModel: { clearcoatRadiance?: Vec3 | null };
}

function limitedSlope(before: Vec3, after: Vec3): Vec3 {
  return before.mul(after.abs()).add(before.abs().mul(after)).div(before.abs().add(after.abs()).add(1e-20)).toVar();
}

function monotoneCubic(p: Vec3[], t: Node<'float'>): Vec3 {
  const rise = p[2].sub(p[1]).toVar();
  const [first, last] = [limitedSlope(p[1].sub(p[0]), rise), limitedSlope(rise, p[3].sub(p[2]))];
  const cubic = first.add(last).sub(rise.mul(2));
  return cubic.mul(t).add(rise.sub(first).sub(cubic)).mul(t).add(first).mul(t).add(p[1]).toVar();
}

/** It follows the material that is being drawn, since like materials share one program. */
function readLightmap(first: Texture): Vec3 {
  const atlas = texture(first).onObjectUpdate(({ material }) => (material as MeshLambertMaterial).lightMap ?? first);
  const size = vec2(atlas.size(int(0)) as Node<'ivec2'>).toVar();
  const at = bakedUv().mul(size).sub(0.5).toVar();
  const texel = (x: number, y: number): Vec3 =>
    atlas.load(ivec2(at.floor().add(vec2(x, y)).clamp(0, size.sub(1)))).rgb.toVar();
  const offsets = [-1, 0, 1, 2];
  const rows = offsets.map((y) =>
    monotoneCubic(
      offsets.map((x) => texel(x, y)),
      at.x.fract(),
    ),
  );
  return monotoneCubic(rows, at.y.fract()).mul(
    materialReference('lightMapIntensity', 'float') as Node as Node<'float'>,
  );
}

function openShareOf(material: Material): Node<'float'> | undefined {
  return readMap(material, 'bakedOcclusion')?.r.max(1e-3);
}

/** Makes a lighting model heed a material's shadow mask and occlusion. */
function withMaps(model: LightingModel, material: Material, baked: BakedLight): LightingModel {
  const [mask, open] = [readMap(material, 'bakedShadowMask'), openShareOf(material)];
  if (mask) maskLights(model, mask);
  if (!open) return model;
  const { indirect } = model;
  model.indirect = (builder): void => {
    const sums = builder.context as unknown as Sums;
    sums.irradiance.mulAssign(open);
    if (!probesFor(material, baked).reflections) sums.radiance.mulAssign(open);
    indirect.call(model, builder);
  };
  return model;
}

/** Stands in for a material's own lighting by its lightmap and its environment. */
class BakedLightingNode extends LightingNode {
  readonly #environment: Node | null;
  readonly #baked: BakedLight;

  constructor(environment: Node | null, baked: BakedLight) {
    super();
    this.#environment = environment;
    this.#baked = baked;
  }

  override setup(builder: NodeBuilder): undefined {
    const sums = builder.context as unknown as Sums;
    const { lightMap, normalMap } = builder.material as MeshLambertMaterial;
    const { probes } = this.#baked;
    const { light, reflections } = probesFor(builder.material as Material, this.#baked);
    const toProbes = uniform(probes.toProbes).onRenderUpdate(() => probes.toProbes);
    const position = toProbes.mul(vec4(positionWorld, 1)).xyz;
    const turn = (inView: Vec3): Vec3 =>
      toProbes
        .mul(cameraWorldMatrix.mul(vec4(inView, 0)))
        .xyz.normalize()
        .toVar();
    const baked = lightMap
      ? readLightmap(lightMap).toVar()
      : light && sampleProbes(light, position.toVar(), turn(normalView)).toVar();
    const directions = normalMap && readMap(builder.material as Material, 'bakedDirection');
    if (directions) baked?.mulAssign(tiltGain(directions, turn(TSL.normalViewGeometry), turn(normalView)));
    // All ambient light is dimmed by this once it has been summed.
    const open = openShareOf(builder.material as Material);
    if (baked) sums.irradiance.addAssign(open ? baked.div(open) : baked);
    if (!reflections) {
      const { irradiance, iblIrradiance } = sums;
      if (baked) Object.assign(sums, { irradiance: vec3().toVar(), iblIrradiance: vec3().toVar() });
      this.#environment?.build(builder);
      Object.assign(sums, { irradiance, iblIrradiance });
      return;
    }
    const surface = {
      position: position.toVar(),
      facing: turn(TSL.normalViewGeometry),
      view: turn(positionViewDirection),
      irradiance: baked ?? vec3(0),
    };
    sums.radiance.addAssign(sampleReflections(reflections, { ...surface, normal: turn(normalView), roughness }));
    sums.lightingModel.clearcoatRadiance?.addAssign(
      sampleReflections(reflections, {
        ...surface,
        normal: turn(TSL.clearcoatNormalView),
        roughness: clearcoatRoughness,
      }),
    );
  }
}

/**
 * Makes a material draw the baked light on a `WebGPURenderer`. That renderer copies all of a material's own properties
 * onto a node material, so methods set here override those of its class.
 */
export function shadeWithNodes(material: Material, baked: BakedLight): void {
  const { flat } = baked;
  Object.assign(material, {
    setupLightMap: () => null,
    setupEnvironment(this: NodeMaterial, builder: NodeBuilder): Node {
      return new BakedLightingNode(Object.getPrototypeOf(this).setupEnvironment.call(this, builder), baked);
    },
    setupLightingModel(this: NodeMaterial, builder: NodeBuilder): LightingModel {
      return withMaps(Object.getPrototypeOf(this).setupLightingModel.call(this, builder), material, baked);
    },
    // Its tone curve is a pass of its own, so nothing can go in after that.
    ...(flat && {
      emissiveNode: materialEmissive.add(vec3(...flat).div(toneMappingExposure as Node as Node<'float'>)),
    }),
  });
}
