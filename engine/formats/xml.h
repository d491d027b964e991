#pragma once

#include "engine/formats/block_reader.h"

#include <exception>
#include <memory>

struct XML_ParserStruct;

namespace vernier {

/// Reads XML with expat, a block at a time. Names come without their namespaces.
class XmlReader {
public:
    /// Gives an attribute of the element that begins. Empty if it has none of that name.
    using Attribute = std::function<std::string_view(std::string_view)>;

    struct Handlers {
        std::function<void(std::string_view name, const Attribute&)> begin;
        /// `text` is that of an element with no others inside.
        std::function<void(std::string_view name, const std::string& text)> end;
    };

    /// `source` names the document in messages.
    XmlReader(BlockReader document, std::string source, Handlers handlers);
    ~XmlReader() = default;
    XmlReader(const XmlReader&) = delete;
    XmlReader& operator=(const XmlReader&) = delete;

    /// Returns false at the end. Throws an Error if the document is malformed, and whatever a handler throws.
    bool read_block();
    void read_all();
    [[nodiscard]] double share_read() const { return share_; }

private:
    void guarded(const std::function<void()>& handle);

    BlockReader document_;
    std::string source_;
    Handlers handlers_;
    std::shared_ptr<XML_ParserStruct> parser_;
    std::string text_;
    std::exception_ptr failure_; ///< It must not pass through expat, which is C.
    double share_ = 0;
    bool has_ended_ = false;
};

} // namespace vernier
