// The parts of a glTF's JSON that the adapter reads itself.

export interface Named {
  name?: unknown;
  extras?: unknown;
}

export interface NodeJson extends Named {
  children?: number[];
  mesh?: number;
  skin?: number;
  weights?: number[];
  matrix?: number[];
  translation?: number[];
  rotation?: number[];
  scale?: number[];
  extensions?: {
    KHR_node_visibility?: { visible?: boolean };
    KHR_lights_punctual?: { light?: number };
    EXT_mesh_gpu_instancing?: { attributes?: Attributes };
  };
}

/** Accessors by name. */
export type Attributes = Record<string, number | undefined>;

export interface PrimitiveJson {
  attributes: Attributes;
  indices?: number;
  mode?: number;
  targets?: Attributes[];
  extensions?: { KHR_draco_mesh_compression?: { attributes: Attributes } };
}

export interface MeshJson extends Named {
  primitives: PrimitiveJson[];
  weights?: number[];
}

interface InView {
  bufferView?: number;
  byteOffset?: number;
}

export interface AccessorJson extends InView {
  componentType: number;
  type: string;
  count: number;
  normalized?: boolean;
  sparse?: { count: number; indices: InView & { componentType: number }; values: InView };
}

export interface SpecularGlossiness {
  diffuseFactor?: number[];
  diffuseTexture?: object;
  specularFactor?: number[];
  glossinessFactor?: number;
  specularGlossinessTexture?: object;
}

export interface MaterialJson extends Named {
  pbrMetallicRoughness?: object;
  emissiveTexture?: object;
  extensions?: Record<string, object | undefined> & { KHR_materials_pbrSpecularGlossiness?: SpecularGlossiness };
}

export interface GltfJson {
  scene?: number;
  scenes?: (Named & { nodes?: number[] })[];
  nodes?: NodeJson[];
  skins?: { joints: number[]; inverseBindMatrices?: number }[];
  meshes?: MeshJson[];
  materials?: MaterialJson[];
  accessors?: AccessorJson[];
  bufferViews?: { byteStride?: number }[];
  buffers?: { uri?: string }[];
  images?: { uri?: unknown; name?: unknown }[];
}
