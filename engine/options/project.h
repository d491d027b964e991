#pragma once

// A model and its options, kept as a file or spelled as a command.

#include "engine/formats/files.h"
#include "engine/options/options.h"

namespace vernier {

inline constexpr std::string_view project_format = "vernier-project";
inline constexpr Index project_version = 1;

bool is_project(const fs::path& path);
/// Throws an Error that names the file, the place and the cause.
RunOptions load_project(const fs::path& path);
/// Atomic. It replaces a project, and no other file.
void save_project(const fs::path& path, const RunOptions& options);

/// The arguments with which `vernier` would train so, or plan so if the options name a target.
std::vector<std::string> command_arguments(const RunOptions& options);
/// The same as one line, quoted for a POSIX shell.
std::string command_line(const RunOptions& options);

} // namespace vernier
