#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <exception>

#include <draco/compression/mesh/mesh_edgebreaker_decoder.h>
#include <draco/compression/mesh/mesh_sequential_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

extern "C" {
#include "scene/import/gltf/draco.h"
}

namespace {

draco_outcome fail(failure *cause, const char *detail) {
    failure_set(cause, "the Draco data cannot be read: %s", detail);
    return DRACO_FAILED;
}

// The library allocates for the counts in the stream before it has seen any data, and offers no
// way to ask for them, so they are read here first.
draco_outcome check_counts(draco::DecoderBuffer stream, size_t max_triangles,
                           draco::DracoHeader &header, failure *cause) {
    if (!draco::PointCloudDecoder::DecodeHeader(&stream, &header).ok() ||
        header.encoder_type != draco::TRIANGULAR_MESH ||
        header.encoder_method > draco::MESH_EDGEBREAKER_ENCODING)
        return fail(cause, "it is not a Draco mesh");
    if (header.version_major != 2 || header.version_minor != 2)
        return fail(cause, "glTF requires version 2.2 of its bitstream");
    stream.set_bitstream_version(DRACO_BITSTREAM_VERSION(2, 2));
    draco::GeometryMetadata metadata;
    if ((header.flags & METADATA_FLAG_MASK) != 0 &&
        !draco::MetadataDecoder().DecodeGeometryMetadata(&stream, &metadata))
        return fail(cause, "its metadata is damaged");
    uint8_t traversal = 0;
    uint32_t faces = 0, points = 0;
    bool read = header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING
                    ? stream.Decode(&traversal) && draco::DecodeVarint(&points, &stream) &&
                          draco::DecodeVarint(&faces, &stream)
                    : draco::DecodeVarint(&faces, &stream) && draco::DecodeVarint(&points, &stream);
    if (!read)
        return fail(cause, "it is cut short");
    return faces > max_triangles || points > 3 * max_triangles ? DRACO_TOO_LARGE : DRACO_DECODED;
}

// Stops after the attributes that are wanted; positions usually come first. Normals and texture
// coordinates are of no use here, and the library can spend minutes on damaged ones.
template <class Decoder> class partial_decoder : public Decoder {
  public:
    explicit partial_decoder(const draco_request &wanted) : request(wanted) {}

  protected:
    bool DecodeAllAttributes() override {
        int last = group_of(request.positions);
        for (size_t i = 0; i < request.other_count; i++)
            last = std::max(last, group_of(request.others[i]));
        for (int i = 0; i <= last; i++) {
            auto *group =
                const_cast<draco::AttributesDecoderInterface *>(this->attributes_decoder(i));
            if (!group->DecodeAttributes(this->buffer()))
                return false;
        }
        return true;
    }

  private:
    // -1 if there is no such attribute.
    int group_of(const draco_attribute &wanted) {
        int id = this->point_cloud()->GetAttributeIdByUniqueId(wanted.id);
        for (int i = 0; i < this->num_attributes_decoders(); i++)
            for (int member = 0; member < this->attributes_decoder(i)->GetNumAttributes(); member++)
                if (this->attributes_decoder(i)->GetAttributeId(member) == id)
                    return i;
        return -1;
    }

    const draco_request &request;
};

template <class Decoder>
draco::Status decode_with(draco::DecoderBuffer &stream, const draco_request &request,
                          draco::Mesh &decoded) {
    return partial_decoder<Decoder>(request).Decode(draco::DecoderOptions(), &stream, &decoded);
}

// Whether every point has `Width` numbers.
template <class Number, int Width>
bool copy_attribute(draco::Mesh &decoded, const draco_attribute &wanted, Number *values) {
    int id = decoded.GetAttributeIdByUniqueId(wanted.id);
    if (id < 0 || decoded.attribute(id)->num_components() != Width)
        return false;
    draco::PointAttribute &attribute = *decoded.attribute(id);
    attribute.set_normalized(wanted.normalized);
    for (uint32_t i = 0; i < decoded.num_points(); i++, values += Width) {
        draco::AttributeValueIndex value = attribute.mapped_index(draco::PointIndex(i));
        if (value.value() >= attribute.size() ||
            !attribute.ConvertValue<Number, Width>(value, values))
            return false;
    }
    return true;
}

draco_outcome copy_out(draco::Mesh &decoded, const draco_request &request, source_mesh *mesh,
                       failure *cause) {
    size_t points = decoded.num_points(), faces = decoded.num_faces();
    mesh->vertices = static_cast<double(*)[3]>(calloc(points + 1, sizeof *mesh->vertices));
    mesh->triangles = static_cast<uint32_t(*)[3]>(calloc(faces + 1, sizeof *mesh->triangles));
    if (mesh->vertices == nullptr || mesh->triangles == nullptr)
        return fail(cause, "out of memory");
    if (!copy_attribute<double, 3>(decoded, request.positions, mesh->vertices[0]))
        return fail(cause, "it has no such position attribute");
    for (size_t i = 0; i < request.other_count; i++) {
        draco_attribute &other = request.others[i];
        other.values = static_cast<float *>(calloc(points + 1, 4 * sizeof *other.values));
        if (other.values == nullptr)
            return fail(cause, "out of memory");
        if (!copy_attribute<float, 4>(decoded, other, other.values))
            return fail(cause, "it has no such joints or weights");
    }
    for (uint32_t i = 0; i < faces; i++) {
        for (int corner = 0; corner < 3; corner++) {
            mesh->triangles[i][corner] = decoded.face(draco::FaceIndex(i))[corner].value();
            if (mesh->triangles[i][corner] >= points)
                return fail(cause, "a triangle uses a vertex that does not exist");
        }
    }
    mesh->vertex_count = points;
    mesh->triangle_count = faces;
    return DRACO_DECODED;
}

} // namespace

draco_outcome draco_decode(const draco_request *request, source_mesh *mesh, failure *cause) {
    try {
        draco::DecoderBuffer stream;
        stream.Init(reinterpret_cast<const char *>(request->bytes), request->size);
        draco::DracoHeader header;
        draco_outcome outcome = check_counts(stream, request->max_triangles, header, cause);
        if (outcome != DRACO_DECODED)
            return outcome;
        draco::Mesh decoded;
        draco::Status status =
            header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING
                ? decode_with<draco::MeshEdgebreakerDecoder>(stream, *request, decoded)
                : decode_with<draco::MeshSequentialDecoder>(stream, *request, decoded);
        return status.ok() ? copy_out(decoded, *request, mesh, cause)
                           : fail(cause, status.error_msg());
    } catch (const std::exception &thrown) {
        return fail(cause, thrown.what());
    }
}
