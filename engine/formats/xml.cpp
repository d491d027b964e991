#include "engine/formats/xml.h"

#include "engine/formats/limits.h"

#include <utility>

#include <expat.h>

namespace vernier {
namespace {

std::string_view local_name(std::string_view name) {
    return name.substr(name.find(':') + 1);
}

std::string_view attribute_among(const char** pairs, std::string_view name) {
    for (; *pairs != nullptr; pairs += 2) {
        if (local_name(pairs[0]) == name) {
            return pairs[1];
        }
    }
    return {};
}

} // namespace

XmlReader::XmlReader(BlockReader document, std::string source, Handlers handlers)
    : document_(std::move(document)),
      source_(std::move(source)),
      handlers_(std::move(handlers)),
      parser_(XML_ParserCreate(nullptr), XML_ParserFree) {
    XML_SetUserData(parser_.get(), this);
    XML_SetStartElementHandler(parser_.get(), [](void* user, const char* name, const char** pairs) {
        auto& self = *static_cast<XmlReader*>(user);
        self.text_.clear();
        self.guarded([&] { self.handlers_.begin(local_name(name), std::bind_front(attribute_among, pairs)); });
    });
    XML_SetEndElementHandler(parser_.get(), [](void* user, const char* name) {
        if (auto& self = *static_cast<XmlReader*>(user); self.handlers_.end) {
            self.guarded([&] { self.handlers_.end(local_name(name), std::exchange(self.text_, {})); });
        }
    });
    XML_SetCharacterDataHandler(parser_.get(), [](void* user, const char* text, int length) {
        auto& self = *static_cast<XmlReader*>(user);
        self.guarded([&] {
            if (std::ssize(self.text_.append(text, length)) > limits::record) {
                throw bad_input("{}: a text is longer than {}", self.source_, format_bytes(limits::record));
            }
        });
    });
}

void XmlReader::guarded(const std::function<void()>& handle) {
    try {
        if (!failure_) {
            handle();
        }
    } catch (...) {
        failure_ = std::current_exception();
        XML_StopParser(parser_.get(), XML_FALSE);
    }
}

bool XmlReader::read_block() {
    if (has_ended_) {
        return false;
    }
    const auto [bytes, share] = document_();
    share_ = share;
    has_ended_ = bytes.empty();
    const XML_Status status =
        XML_Parse(parser_.get(), bytes.data(), static_cast<int>(bytes.size()), has_ended_ ? 1 : 0);
    if (failure_) {
        std::rethrow_exception(failure_);
    }
    if (status != XML_STATUS_OK) {
        throw bad_input("{}: the XML is damaged: {}", source_, XML_ErrorString(XML_GetErrorCode(parser_.get())));
    }
    return true;
}

void XmlReader::read_all() {
    while (read_block()) {
    }
}

} // namespace vernier
