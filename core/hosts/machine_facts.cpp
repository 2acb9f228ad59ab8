#include "hosts/local_server.h"

#include "base/error.h"
#include "base/text.h"

#include <fmt/format.h>

#include <set>

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

namespace neartie {
namespace {

/// Empty if it cannot be read: every fact about the machine is optional.
std::string systemFile(const Path& path) {
    try {
        return std::string(trim(readFileStart(path, 4 * MiB)));
    } catch (const Error&) {
        return {};
    }
}

/// The value of the first line "key: value".
std::string systemField(std::string_view text, std::string_view key, char separator = ':') {
    for (const std::string_view line : split(text, '\n'))
        if (const auto at = line.find(separator); at != std::string_view::npos && trim(line.substr(0, at)) == key)
            return replaceAll(trim(line.substr(at + 1)), "\"", "");
    return {};
}

std::string describeSystem(const Path& root) {
    utsname kernel{};
    uname(&kernel);
    const std::string name = systemField(systemFile(root / "etc/os-release"), "PRETTY_NAME", '=');
    return fmt::format("{}{}{} {} {}", name, name.empty() ? "" : ", ", kernel.sysname, kernel.release, kernel.machine);
}

std::string describeCpu(const Path& root) {
    const std::string info = systemFile(root / "proc/cpuinfo");
    std::string name = systemField(info, "model name");
    if (const std::string part = systemField(info, "CPU part"); name.empty())
        name = part.empty() ? "Unknown" : fmt::format("Arm {} part {}", systemField(info, "CPU implementer"), part);

    cpu_set_t allowed;
    const long threads =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    std::string text = fmt::format("{}, {}", name, counted(threads, "thread"));

    // Engines choose their kernels, and so their rounding, by these.
    const std::string flags = fmt::format(" {} {} ", systemField(info, "flags"), systemField(info, "Features"));
    std::vector<std::string> present;
    for (const char* flag :
         {"avx2", "avx_vnni", "avx512f", "avx512_vnni", "avx512_bf16", "amx_tile", "asimddp", "i8mm", "sve", "sme"})
        if (contains(flags, fmt::format(" {} ", flag)))
            present.emplace_back(flag);
    return present.empty() ? text : fmt::format("{} ({})", text, join(present, " "));
}

std::string describeMemory() {
    const double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    return fmt::format("{:.1f} GiB", bytes / (1024 * MiB));
}

std::set<Path> systemEntries(const Path& folder) {
    std::set<Path> entries;
    std::error_code missing;
    for (std::filesystem::directory_iterator entry(folder, missing), end; entry != end; entry.increment(missing))
        entries.insert(entry->path());
    return entries;
}

/// From the system's list of PCI names, in which a vendor's devices follow it, each after one tab.
std::string pciDeviceName(const Path& root, const std::string& vendor, const std::string& device) {
    for (const char* list : {"usr/share/misc/pci.ids", "usr/share/hwdata/pci.ids"}) {
        const std::string names = systemFile(root / list);
        bool inVendor = false;
        for (const std::string_view line : split(names, '\n')) {
            if (inVendor && line.starts_with(fmt::format("\t{} ", device)))
                return std::string(trim(line.substr(device.size() + 1)));
            if (!line.empty() && line[0] != '\t' && line[0] != '#')
                inVendor = line.starts_with(vendor);
        }
    }
    return {};
}

struct GpuList {
    std::map<std::string, int> counts;
    std::set<std::string> drivers;
};

void addNvidiaGpus(const Path& root, GpuList& gpus) {
    for (const Path& gpu : systemEntries(root / "proc/driver/nvidia/gpus"))
        if (const std::string model = systemField(systemFile(gpu / "information"), "Model"); !model.empty())
            ++gpus.counts[model];
    // "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.54.15  Tue Mar  5 ...", with other words in the open module.
    const std::string version = systemField(systemFile(root / "proc/driver/nvidia/version"), "NVRM version");
    for (const std::string_view word : split(version, ' '))
        if (contains(word, ".") && word.find_first_not_of("0123456789.") == std::string_view::npos)
            gpus.drivers.insert(fmt::format("nvidia {}", word));
}

void addPciGpus(const Path& root, GpuList& gpus) {
    const std::map<std::string, std::string> vendors{{"1002", "AMD"}, {"10de", "NVIDIA"}, {"8086", "Intel"}};
    const bool nvidiaListed = !gpus.counts.empty();
    for (const Path& device : systemEntries(root / "sys/bus/pci/devices")) {
        std::error_code unbound;
        const std::string driver = std::filesystem::read_symlink(device / "driver", unbound).filename();
        // Class 03 is displays. AMD's data-centre parts are accelerators instead.
        if (!systemFile(device / "class").starts_with("0x03") && driver != "amdgpu")
            continue;
        const auto vendor = vendors.find(replaceAll(systemFile(device / "vendor"), "0x", ""));
        if (vendor == vendors.end() || (driver == "nvidia" && nvidiaListed))
            continue;
        const std::string id = replaceAll(systemFile(device / "device"), "0x", "");
        const std::string name = pciDeviceName(root, vendor->first, id);
        ++gpus.counts[fmt::format("{} {} ({}:{})", vendor->second, name.empty() ? "GPU" : name, vendor->first, id)];
        if (!driver.empty()) {
            const std::string version = systemFile(root / "sys/module" / driver / "version");
            gpus.drivers.insert(fmt::format("{} {}", driver, version.empty() ? "(the kernel's)" : version));
        }
    }
}

} // namespace

Facts machineFacts(const Path& root) {
    Facts facts{{"System", describeSystem(root)}, {"CPU", describeCpu(root)}, {"Memory", describeMemory()}};
    GpuList gpus;
    addNvidiaGpus(root, gpus);
    addPciGpus(root, gpus);
    std::vector<std::string> names;
    names.reserve(gpus.counts.size());
    for (const auto& [name, count] : gpus.counts)
        names.push_back(count == 1 ? name : fmt::format("{} x {}", count, name));
    if (!names.empty())
        facts.push_back({"GPU", join(names, ", ")});
    if (!gpus.drivers.empty())
        facts.push_back({"GPU driver", join(std::vector(gpus.drivers.begin(), gpus.drivers.end()), ", ")});
    return facts;
}

Facts machineFacts() {
    return machineFacts("/");
}

} // namespace neartie
