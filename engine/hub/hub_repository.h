#pragma once

#include "engine/formats/files.h"
#include "engine/hub/http.h"

#include <map>
#include <optional>

namespace vernier {

/// Whether this could be a model's name on the hub: "gpt2" or "openai-community/gpt2".
bool is_hub_name(std::string_view name);

/// The models in the cache, by name, with the folder of each one's files.
std::map<std::string, fs::path> cached_hub_models();

/// The main branch of a hub model or data set, kept in the cache that huggingface_hub uses and set up by the same
/// environment variables. Once any file is cached, all come from that commit. A file's name that would leave the
/// model's folder is an Error.
class HubRepository {
public:
    enum class Kind : std::uint8_t { Model, Dataset };

    HubRepository(std::string name, Monitor& monitor, Kind kind = Kind::Model);

    /// Asks nothing of the network.
    [[nodiscard]] std::optional<fs::path> cached(const std::string& file) const;
    /// From the cache, or else downloaded. Empty if the model has no such file, or if the hub may not be
    /// asked or cannot be reached. Any other answer of the hub is an Error.
    [[nodiscard]] std::optional<fs::path> fetch(const std::string& file);
    /// The first part of the GGUF file that a tag like Q4_K_M names, with its other parts beside it. Throws an Error
    /// that lists the model's GGUF files if none has the tag.
    [[nodiscard]] fs::path fetch_gguf(const std::string& tag);
    /// The names of all of its files. The list is kept, so that offline no part of them is taken for the whole.
    [[nodiscard]] std::vector<std::string> all_files();
    /// If fetch() came back empty although the model may have the file, an Error that says so.
    [[nodiscard]] std::optional<Error> doubt_about(const std::string& file) const;
    /// Why it did otherwise.
    [[nodiscard]] std::string explain_absence(const std::string& file) const;

private:
    [[nodiscard]] std::vector<std::string> cached_files() const;
    [[nodiscard]] std::vector<std::string> listed_files() const;
    [[nodiscard]] std::string list_page(const std::string& url, std::vector<std::string>& files) const;
    [[nodiscard]] fs::path listing_path() const;
    void keep_listing() const;
    [[nodiscard]] std::string_view noun() const { return kind_ == Kind::Model ? "model" : "data set"; }
    [[nodiscard]] fs::path absence_mark(const std::string& file) const;
    [[nodiscard]] bool is_known_absent(const std::string& file) const;
    [[nodiscard]] HttpResponse head(const std::string& url) const;
    [[nodiscard]] HttpResponse describe(std::string& url) const;
    [[nodiscard]] Error refusal(const HttpResponse& response, const std::string& file) const;
    [[nodiscard]] std::string url_of(const std::string& revision, const std::string& file) const;
    void pin(const std::string& commit);

    Kind kind_;
    std::string name_;
    Monitor* monitor_;
    HttpClient client_;
    std::string endpoint_;
    std::string why_offline_; ///< Empty while the hub can be asked.
    bool is_unreachable_ = false;
    fs::path folder_;
    std::string commit_;               ///< Empty until it is known.
    std::vector<std::string> listing_; ///< If it has been asked for.
};

} // namespace vernier
