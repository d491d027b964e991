#include "engine/formats/parquet/module.h"

#include <nlohmann/json.hpp>

#include <arrow/api.h>
#include <arrow/io/file.h>
#include <parquet/arrow/reader.h>
#include <parquet/exception.h>

namespace vernier {
namespace {

using Value = nlohmann::ordered_json;

Value value_of(const arrow::Scalar& scalar);

template <class T>
T checked(arrow::Result<T> result) {
    if (!result.ok()) {
        throw std::runtime_error(result.status().message());
    }
    return std::move(result).ValueUnsafe();
}

Value value_at(const arrow::Array& array, std::int64_t i) {
    return value_of(*checked(array.GetScalar(i)));
}

/// A column has every key that any of its rows has, so a null stands for a key that this one lacks.
Value object_of(const arrow::StructScalar& scalar) {
    Value object = Value::object();
    for (int i = 0; i < scalar.type->num_fields(); ++i) {
        if (scalar.value[i]->is_valid) {
            object[scalar.type->field(i)->name()] = value_of(*scalar.value[i]);
        }
    }
    return object;
}

Value list_of(const arrow::BaseListScalar& scalar) {
    const bool is_map = scalar.type->id() == arrow::Type::MAP;
    Value list = is_map ? Value::object() : Value::array();
    for (std::int64_t i = 0; i < scalar.value->length(); ++i) {
        Value item = value_at(*scalar.value, i);
        if (is_map) {
            list[item.front().is_string() ? item.front().get<std::string>() : item.front().dump()] =
                item.size() > 1 ? item.back() : Value();
        } else {
            list.push_back(std::move(item));
        }
    }
    return list;
}

Value extended_value_of(const arrow::ExtensionScalar& scalar) {
    Value stored = value_of(*scalar.value);
    const bool is_json = dynamic_cast<const arrow::ExtensionType&>(*scalar.type).extension_name() == "arrow.json";
    return is_json && stored.is_string() && Value::accept(stored.get<std::string>())
               ? Value::parse(stored.get<std::string>())
               : stored;
}

/// Bytes, like an image's, are no text, and become null. A date or a decimal becomes the text that Arrow prints.
Value value_of(const arrow::Scalar& scalar) {
    const arrow::Type::type type = scalar.type->id();
    if (!scalar.is_valid) {
        return nullptr;
    }
    if (const auto* bytes = dynamic_cast<const arrow::BaseBinaryScalar*>(&scalar)) {
        return arrow::is_string(type) || type == arrow::Type::STRING_VIEW ? Value(bytes->view()) : Value();
    }
    if (const auto* list = dynamic_cast<const arrow::BaseListScalar*>(&scalar)) {
        return list_of(*list);
    }
    if (const auto* object = dynamic_cast<const arrow::StructScalar*>(&scalar)) {
        return object_of(*object);
    }
    if (const auto* entry = dynamic_cast<const arrow::DictionaryScalar*>(&scalar)) {
        return value_of(*checked(entry->GetEncodedValue()));
    }
    if (const auto* extended = dynamic_cast<const arrow::ExtensionScalar*>(&scalar)) {
        return extended_value_of(*extended);
    }
    std::string text = scalar.ToString();
    if (arrow::is_numeric(type) || type == arrow::Type::BOOL) {
        return Value::accept(text) ? Value::parse(text) : Value();
    }
    return text;
}

class ArrowRows final : public ParquetRows {
public:
    explicit ArrowRows(const char* path) {
        // A page at a time, and not a group of rows, which may be the whole file.
        parquet::ReaderProperties pages(arrow::system_memory_pool());
        pages.enable_buffered_stream();
        pages.set_page_checksum_verification(true);
        parquet::ArrowReaderProperties batches(false);
        batches.set_pre_buffer(false);
        batches.set_batch_size(batch_rows);
        parquet::arrow::FileReaderBuilder builder;
        PARQUET_THROW_NOT_OK(
            builder.Open(checked(arrow::io::ReadableFile::Open(path, arrow::system_memory_pool())), pages));
        file_ = checked(builder.memory_pool(arrow::system_memory_pool())->properties(batches)->Build());
        batches_ = checked(file_->GetRecordBatchReader());
    }

    std::string next() override {
        const std::shared_ptr<arrow::RecordBatch> batch = checked(batches_->Next());
        std::string lines;
        if (batch) {
            PARQUET_THROW_NOT_OK(batch->ValidateFull());
        }
        for (std::int64_t row = 0; batch && row < batch->num_rows(); ++row, ++rows_read_) {
            Value record = Value::object();
            for (int column = 0; column < batch->num_columns(); ++column) {
                if (!batch->column_name(column).starts_with("__index_level_")) { // pandas adds those.
                    record[batch->column_name(column)] = value_at(*batch->column(column), row);
                }
            }
            lines += record.dump() + '\n';
        }
        return lines;
    }

    [[nodiscard]] double share_read() const override {
        return static_cast<double>(rows_read_) /
               static_cast<double>(std::max<std::int64_t>(file_->parquet_reader()->metadata()->num_rows(), 1));
    }

private:
    static constexpr std::int64_t batch_rows = 128;

    std::unique_ptr<parquet::arrow::FileReader> file_;
    std::unique_ptr<arrow::RecordBatchReader> batches_;
    std::int64_t rows_read_ = 0;
};

} // namespace
} // namespace vernier

vernier::ParquetRows* vernier_open_parquet(const char* path) {
    return new vernier::ArrowRows(path);
}
