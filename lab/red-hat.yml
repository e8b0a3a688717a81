# Makes lab hosts pass for AlmaLinux 9: its os-release, a real dnf, and empty RPMs under the names that Kubespray asks for.
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Install dnf and the tools to make a repository
      apt: {name: [createrepo-c, dnf, iputils-ping, rpm], update_cache: true}
    - name: Make the repository
      shell: |
        set -e
        echo '%_dbpath /var/lib/rpm' >/root/.rpmmacros # Debian puts it in the home
        for name in bash-completion chrony conntrack container-selinux curl device-mapper-libs e2fsprogs ebtables iproute \
          ipset iptables iputils ipvsadm libseccomp nftables nss openssl python3-libselinux rsync socat tar unzip xfsprogs; do
          printf 'Name: %s\nVersion: 1\nRelease: 1\nSummary: s\nLicense: MIT\nBuildArch: noarch\n%%description\nd\n%%files\n' $name >/tmp/toy.spec
          rpmbuild -bb --define '_rpmdir /srv/rpms' /tmp/toy.spec
        done
        createrepo_c /srv/rpms
        mkdir -p /etc/yum.repos.d /etc/dnf/vars
        printf '[lab]\nname=lab\nbaseurl=file:///srv/rpms\ngpgcheck=0\n' >/etc/yum.repos.d/lab.repo
        echo 9 >/etc/dnf/vars/releasever
    - name: Name the system
      shell: |
        rm /etc/debian_version /etc/os-release
        echo 'AlmaLinux release 9.4 (Seafoam Ocelot)' >/etc/redhat-release
        printf 'NAME="AlmaLinux"\nID="almalinux"\nID_LIKE="rhel centos fedora"\nVERSION="9.4 (Seafoam Ocelot)"\nVERSION_ID="9.4"\n' >/etc/os-release
